"""What each batch size needs, to choose one before running."""

from collections.abc import Sequence

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Document, Paragraph, Row, Table, notes
from rcpscan.records.needs import Need, Needs
from rcpscan.store.notices import FOOTER, TRADEMARK

_EXPLAINED = (
    "A mean under the bound fails as too fast; one between the bound and the mean that it is held against "
    "passes, with its score scaled up to match. Batch sizes between these are interpolated, and larger ones "
    "cannot pass."
)
_PRUNED = "The checker prunes the batch sizes that are held against another mean than their own."


def needs_document(results: Needs) -> Document:
    blocks: list[Block] = []
    for name, target in results.targets.items():
        own = [each for each in results.needs if each.benchmark == name]
        required = results.runs_required[name]
        caption = (
            f"{own[0].unit.capitalize()} to {target or 'the target'} by the RCP table {own[0].table}"
            f"{f'; a score takes {required} runs' if required else ''}."
        )
        blocks += [*_lead(name, own), Table(name, caption, list(map(_row, own)))]
    blocks += notes(" ".join([_EXPLAINED, *([_PRUNED] if any(map(_is_pruned, results.needs)) else [])]))
    blocks += notes(TRADEMARK)
    subtitle = "From the MLPerf® reference convergence points (RCP); no logs were read."
    return Document("What each batch size needs", subtitle, FOOTER, blocks)


def _lead(name: str, needs: Sequence[Need]) -> list[Block]:
    known = [each for each in needs if each.reference_mean]
    if not known:
        return []
    least, largest = min(known, key=lambda each: each.reference_mean or 0), known[-1]
    text = f"{name} needs {n.amount(least.reference_mean).text} {least.unit} at batch size {least.batch_size}"
    if largest is not least:
        text += f", the fewest, and {largest.relative:.2f} times as many at {largest.batch_size}"
    return [Paragraph(f"{text}.", "lead")]


def _is_pruned(need: Need) -> bool:
    return need.held_against not in (None, need.reference_mean)


def _row(need: Need) -> Row:
    return {
        "Batch": n.whole(need.batch_size),
        "Reference mean": n.amount(need.reference_mean),
        "Against the fewest": n.times(need.relative),
        "Steps": n.fixed(need.steps),
        "Bound": n.amount(need.bound),
        "Held against": n.amount(need.held_against if _is_pruned(need) else None),
        "Reference runs": n.fixed(need.reference_runs),
    }
