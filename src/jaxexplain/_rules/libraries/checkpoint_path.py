"""Orbax cannot save to, or restore from, the folder that it is given."""

from __future__ import annotations

import os

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import wrap
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._libraries import checkpoints
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.privacy import may_show, shown
from jaxexplain._rules.wording import counted


@rule(
    "checkpoint-path",
    explains=["checkpoint-mismatch"],
    check="that every other use of the folder has the same path",
)
def checkpoint_path(evidence: Evidence) -> Finding | None:
    found, site = checkpoints.folder_given(evidence), evidence.site
    if not (site and evidence.below):
        return None
    if found is None:
        late = "Orbax takes only absolute paths, and an earlier `save` was given a relative one."
        fix = Candidate(f"pass its folder through `{ref('os.path.abspath')}`.")
        is_late = checkpoints.wants_absolute_path(evidence)
        return Finding(late, [], [fix], proof=Proof.ROOT) if is_late else None
    given, path = found
    if checkpoints.wants_absolute_path(evidence) and not os.path.isabs(path):
        message, what = "Orbax takes only absolute paths.", "a relative path"
        what = f"the relative path {path!r}" if may_show(path, evidence) else what
        absolute = ref("os.path.abspath")
        edits = [wrap(given.site, absolute)] if given.site else []
        fixes = [Candidate("make it absolute.", f"{absolute}({given.written})", edits)]
    elif checkpoints.refuses_to_overwrite(evidence):
        is_flax = given.name == "ckpt_dir"
        message = "Orbax makes a checkpoint's folder itself, and will not write over one."
        what = "a folder that has this step already" if is_flax else "a folder that exists"
        option = "overwrite" if is_flax else "force"
        fixes = [
            Candidate("save under a new step." if is_flax else "save into a new folder inside it."),
            Candidate(f"pass `{option}=True`, which deletes what is there."),
        ]
    elif site.method == "restore" and (inner := checkpoints.checkpoints_within(path)):
        message = "`restore` reads one saved tree, and this folder is above those."
        what = f"a folder with checkpoints in {counted(len(inner), 'subfolder')}"
        fixes = [
            Candidate(
                "give it a subdirectory that has a `_METADATA` file.",
                f"{ref('os.path.join')}({given.written}, {shown(inner[-1], evidence)})",
            ),
            Candidate(
                "restore with what saved them, such as a `CheckpointManager`: it knows steps."
            ),
        ]
    else:
        return None
    return Finding(message, [Blame(given, what)], fixes, given.site, proof=Proof.ROOT)
