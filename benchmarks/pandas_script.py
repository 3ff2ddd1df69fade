"""The disparity backbone of a file with pandas and NumPy: ``python -m ... INPUT OUTPUT``."""

import sys

import numpy as np
import pandas as pd

from .disparity_baseline import disparity


def main(path, out):
    is_csv = path.endswith(".csv")
    frame = pd.read_csv(path, engine="pyarrow") if is_csv else pd.read_parquet(path)
    codes, _ = pd.factorize(pd.concat([frame.source, frame.target]))
    p = disparity(*codes.reshape(2, -1), frame.weight.to_numpy(np.float64))
    backbone = frame.assign(pvalue=p)[p <= 0.05]
    (backbone.to_csv if is_csv else backbone.to_parquet)(out, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
