"""What goes into a file of landmarks or curves besides their coordinates, and what cannot."""

from dataclasses import replace

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Format
from gcm_studio.formats.shapes.point_rows import landmark_name
from gcm_studio.model.study import Study
from gcm_studio.project.exporting import contents as gather
from gcm_studio.text import counted, listed


def with_curves(study: Study, contents: Contents, chosen: Format) -> Contents:
    """Landmarks together with every curve, if the format holds both."""
    if "curves" in chosen.holds and (contents.marks or contents.means):
        return replace(contents, curves=gather.curves(study, contents.path).curves)
    return contents


def details_left_out(contents: Contents, chosen: Format) -> list[str]:
    """Warnings of the specimens that an export of shapes lacks, and of what it cannot hold."""
    names = {
        e.item for entries in (contents.marks, contents.means, contents.curves) for e in entries
    }
    table = contents.configurations
    written = list(table.items) if table else [e for e in contents.items if e.name in names]
    if not written:
        return []
    warnings, lost = [], []
    if bare := [item.name for item in contents.items if item.name not in names]:
        lacking = "landmarks" if contents.marks or contents.means else "curves"
        warnings.append(
            f"Left out {counted(len(bare), 'specimen')} with no {lacking}: {listed(bare)}."
        )
    if "scales" not in chosen.holds and any(item.scale for item in written):
        warnings.append("This format holds no scale. TPS does, and MorphoJ also reads it.")
    if "TPS lines" not in chosen.holds:
        lines = (line for item in written if item.tps for line in item.tps.lines)
        keywords = dict.fromkeys(line.partition("=")[0] for line in lines)
        lost += [f"{key}= lines" for key in keywords if key not in ("ID", "IMAGE", "OUTLINES")]
    protocol = list(contents.protocol)
    is_numbered = protocol == [landmark_name(index) for index in range(len(protocol))]
    if "names" not in chosen.holds and (contents.marks or contents.means) and not is_numbered:
        lost.append(f"the landmarks' names, which are in the order {listed(protocol, 40)}")
    if lost:
        warnings.append(f"This format cannot hold {'; '.join(lost)}.")
    return warnings
