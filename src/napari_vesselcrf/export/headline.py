"""The few figures that are read first."""

from napari_vesselcrf.morphometry.summary import Summary


def headline(summary: Summary) -> tuple[list[tuple[str, str]], str]:
    """Names with their figures, and a remark: the scale, or why there is no standard AVR."""
    temporal = [("Temporal AVR", "avr_temporal", "")] * ("avr" in summary.reasons)
    # Beside a temporal AVR, these would be taken for the two that it is the ratio of.
    kind = "Standard " if temporal and "avr_temporal" not in summary.reasons else ""
    standard = [
        ("AVR", "avr", ""),
        (f"{kind}CRAE", "crae_um", " µm"),
        (f"{kind}CRVE", "crve_um", " µm"),
    ]
    figures = [
        (name, summary.text(column) + unit)
        for name, column, unit in temporal + standard
        if column not in summary.reasons
    ]
    remarks = [f"No standard AVR: {summary.text('avr')}."] * ("avr" in summary.reasons)
    if temporal and summary.text("avr_temporal") != summary.text("avr") and not figures:
        remarks.append(f"No temporal AVR: {summary.text('avr_temporal')}.")
    if not {"crae_um", "crve_um"} <= summary.reasons.keys():
        remarks.append(f"Scale: {summary.text('scale_source')}.")
    return figures, " ".join(remarks)
