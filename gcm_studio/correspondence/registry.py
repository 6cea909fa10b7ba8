"""Every correspondence method. A new one is a module with a `Method`, and a line here."""

from gcm_studio.correspondence import arclength, elastic, handmade
from gcm_studio.correspondence.method import Method
from gcm_studio.correspondence.paper import aias, euclidean, mdl, mdl_invariant
from gcm_studio.errors import StudioError

METHODS: tuple[Method, ...] = (
    elastic.ELASTIC,
    arclength.ARCLENGTH,
    euclidean.EUCLIDEAN,
    euclidean.EUCLIDEAN_CURVATURE,
    mdl.MDL,
    mdl.MDL_CURVATURE,
    mdl_invariant.MDL_INVARIANT,
    aias.AIAS,
    aias.AIAS_MDL,
    handmade.HANDMADE,
)

DEFAULT_METHOD = elastic.ELASTIC.name


def method_named(name: str) -> Method:
    for method in METHODS:
        if method.name == name.lower():
            return method
    names = ", ".join(method.name for method in METHODS)
    raise StudioError(f"There is no method named “{name}”. The methods: {names}.")
