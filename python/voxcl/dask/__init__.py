"""voxcl over Dask arrays, on one machine or many. It needs the extra `voxcl[dask]`."""

from importlib.util import find_spec

if find_spec("dask") is None:
    raise ModuleNotFoundError("voxcl.dask needs Dask: pip install 'voxcl[dask]'", name="dask")

from voxcl.dask._label import label
from voxcl.dask._map import map
from voxcl.dask._measure import measure

__all__ = ["label", "map", "measure"]
