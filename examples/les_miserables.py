"""Save who meets whom in Les Misérables as an edge list: ``python les_miserables.py FILE``.

The data is from D. E. Knuth, The Stanford GraphBase (1993), as NetworkX ships it.
"""

import sys
from pathlib import Path

import networkx as nx

path = Path(sys.argv[1])
path.parent.mkdir(parents=True, exist_ok=True)
nx.to_pandas_edgelist(nx.les_miserables_graph()).to_csv(path, index=False)
