"""Reading a reference file and a hypothesis file so that their rows can be matched."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from entendre.corpus import ReadOptions, Row, read_rows
from entendre.corpus.detect import detect_format
from entendre.errors import InputError


def read_scoring_inputs(
    reference_path: Path, hypothesis_path: Path, tiers: Sequence[str] = (), hypothesis_tiers: Sequence[str] = ()
) -> tuple[Iterable[Row], Iterable[Row]]:
    """Lines of text have no ids, so they take those of the references, in order."""

    def read_file(path: Path, tiers: Sequence[str], *, keeps_blank_lines: bool = False) -> Iterable[Row]:
        options = ReadOptions(keeps_unscored=True, keeps_blank_lines=keeps_blank_lines)
        return read_rows(path, needs_audio=False, tiers=tiers, options=options)

    if not hypothesis_path.is_file() or detect_format(hypothesis_path, may_be_audio=False) != "text":
        return read_file(reference_path, tiers), read_file(hypothesis_path, hypothesis_tiers)
    references, hypotheses = list(read_file(reference_path, tiers)), list(read_file(hypothesis_path, ()))
    all_lines = list(read_file(hypothesis_path, (), keeps_blank_lines=True))  # a blank line is an empty hypothesis
    candidates = [(references, hypotheses), (references, all_lines)]
    if reference_path.is_file() and detect_format(reference_path, may_be_audio=False) == "text":
        candidates.insert(0, (list(read_file(reference_path, (), keeps_blank_lines=True)), all_lines))
    for expected, found in candidates:
        if len(expected) == len(found):
            pairs = [pair for pair in zip(expected, found, strict=True) if any(row.text != "" for row in pair)]
            return [row for row, _ in pairs], [line.model_copy(update={"id": row.id}) for row, line in pairs]
    if len(references) == 1:
        return references, [Row(id=references[0].id, text=" ".join(row.text or "" for row in hypotheses))]
    raise InputError(
        f"{hypothesis_path}: has {len(hypotheses)} lines for {len(references)} references, so they cannot be paired; "
        "give one line for each reference, or rows with ids"
    )
