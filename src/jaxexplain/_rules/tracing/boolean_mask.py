"""The size of a result depends on values: `x[mask]`, `nonzero`, `unique`."""

from __future__ import annotations

from jaxexplain._edits.at_updates import updates
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.masks import aligned, reduce_with_mask, update_with_mask
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import add_argument
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.trail import origin
from jaxexplain._origins.concrete_needs import SIZE_OPTIONS, Demand, Need, demand_for
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.tracing._traced_use import TracedUse
from jaxexplain._source import forms
from jaxexplain._source.conditions import is_boolean
from jaxexplain._source.indexing import Indexing
from jaxexplain._source.operands import PATHS, arguments_of, reads_of_result
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type

_WHERE = ref("jax.numpy.where")
_UPDATE = f"update every item, and choose with the three-argument `{_WHERE}`."


@rule("boolean-mask", check="that the other items do no harm: they are now computed too")
def boolean_mask(evidence: Evidence) -> Finding | None:
    demand = demand_for(evidence, Need.MASK)
    if demand is None:
        return None
    selection = Indexing.at(evidence.site)
    if selection is None:
        return _sized_by_values(evidence, demand)
    use = TracedUse(evidence, demand, selection.indices)
    return use.finding(
        f"The size of `{selection.site.brief}` depends on the values of {use.subject}, which is "
        f"{use.traced}. Every size must be known while tracing.",
        [None if use.sources.inputs else use.static, _keep_shape(selection, use)],
        selection.site,
    )


def _keep_shape(selection: Indexing, use: TracedUse) -> Candidate:
    site, mask = selection.site, selection.index
    found = array_type(mask.value) or array_type(use.demand.tracer)
    rank = len(found.shape) if found else 1
    if site.is_target and (edits := updates([selection])):
        return Candidate(_UPDATE, edits=edits)
    if any(call.calls("numpyro.sample") for call in site.statement.walk(forms.Call)):
        return Candidate(
            "keep all observations, and mask the likelihood. Fill the gaps with a value that is in "
            "the support, since a NaN that is masked out still reaches the gradient.",
            f"with {ref('numpyro.handlers.mask')}(mask={mask.code}):\n"
            f"    {ref('numpyro.sample')}(..., obs={_WHERE}({mask.code}, values, 0))",
        )
    is_simple = not selection.indices[1:]
    for each in selection.alike_in(site.statement) if is_simple else ():
        if edits := update_with_mask(each, mask.text, rank):
            return Candidate(_UPDATE, edits=edits)
    tested = {part.text for part in origin(mask).walk(*PATHS)} if use.is_differentiated else ()
    if is_simple and (edits := reduce_with_mask(selection, mask.text, rank, tested)):
        summary = "keep the whole array, and give the mask to the reduction as `where=`."
        return Candidate(summary, edits=edits)
    shown = aligned(mask.code, rank, selection.array) if is_simple else "mask"
    return Candidate(
        f"keep the shape: blank the other items with `{_WHERE}`, or reduce with `where=`. To "
        f"gather the items, take a fixed number of them with `{ref('jax.numpy.nonzero')}(..., "
        "size=)`.",
        f"{_WHERE}({shown}, {selection.array.code}, 0)",
    )


def _sized_by_values(evidence: Evidence, demand: Demand) -> Finding:
    site, call = evidence.site, evidence.call
    owner = site and site.called and site.called.owner
    use = TracedUse(evidence, demand, [*arguments_of(site), *filter(None, [owner])])
    message = (
        f"The size of the result of `{call.title if call else 'this'}` depends on the values of "
        f"{use.subject}, which is {use.traced}."
    )
    option = SIZE_OPTIONS.get(call.name) if call else None
    static = None if use.sources.inputs else use.static
    masking = Candidate(f"keep the shape, and blank the other items with `{_WHERE}(mask, x, 0)`.")
    if site and call and call.name == "delete":
        edits = [add_argument(site, "assume_unique_indices=True")]
        summary = "promise that no index repeats."
        check = "that none does: JAX takes your word for it"
        return use.finding(message, [Candidate(summary, edits=edits, check=check)])
    if not (option and site and call):
        return use.finding(message, [static, masking])
    gives_tuple = call.name in ("where", "nonzero")  # with an array for each axis
    target, mask = Indexing.at(site.parent), site.argument(0)
    if gives_tuple and target and target.index == site and mask and is_boolean(mask):
        found = array_type(mask.value) or array_type(target.array.value)
        if edits := update_with_mask(target, mask.text, len(found.shape) if found else 1):
            return use.finding(message, [Candidate(_UPDATE, edits=edits)])
    if option == "size" and _takes_first(site, 1 + gives_tuple):
        summary = "only the first is used, so ask for one. If there is none, it is `fill_value`, 0."
        check = "that there always is one: 0 is a position too"
        return use.finding(
            message, [Candidate(summary, edits=[add_argument(site, "size=1")], check=check)]
        )
    padded = " The rest is padded with `fill_value`." * (option == "size")
    summary = f"say how large the result is with `{option}=`, a Python int.{padded}"
    fixed = Candidate(summary, f"{site.code[:-1]}, {option}=...)")
    return use.finding(message, [static, fixed, masking if option == "size" else None])


def _takes_first(site: Site, times: int) -> bool:
    if not times:
        return True
    match site.parent.form:
        case forms.Assignment([target]) if reads := reads_of_result(site):
            return all(_takes_first(read, times - bool(target.items)) for read in reads)
        case forms.Subscript(_, index):
            return (index.items or [index])[0].literal == 0 and _takes_first(site.parent, times - 1)
    return False
