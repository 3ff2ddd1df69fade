# One pod streams a network from the claim netspine-data. It starts no scheduler and opens no port.
apiVersion: batch/v1
kind: Job
metadata:
  name: netspine-extract
spec:
  backoffLimit: 2
  podFailurePolicy:
    rules:
      # Bad input fails the same way every time.
      - action: FailJob
        onExitCodes: {containerName: netspine, operator: In, values: [2]}
      # An eviction is not a failure, and a rerun is safe.
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each mount opens the kernel cache to the group, and it is then refused.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: netspine
          image: registry.example.com/netspine:cpu  # where you pushed it
          # `command` would replace the entry point, which sets up the caches.
          args:
            - netspine
            - extract
            - /data/edges.parquet
            - --output=/data/backbone.parquet
            - --summary=/data/summary.json
            - --memory-limit=4GB
            - --scratch=/scratch
          env:
            - name: NETSPINE_CACHE
              value: /data
          resources:
            requests: {cpu: "4", memory: 6Gi, ephemeral-storage: 50Gi}
            limits: {cpu: "4", memory: 6Gi}  # for a GPU image, add nvidia.com/gpu: 1
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /scratch}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: netspine-data}
        - name: scratch
          emptyDir: {sizeLimit: 50Gi}  # about 50 bytes a row
        - name: tmp
          emptyDir: {}
