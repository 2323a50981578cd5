"""What is known of the photograph itself."""

from napari_vesselcrf.morphometry import figures
from napari_vesselcrf.morphometry.catalogue.measure import Measure

FACTS = (
    Measure(
        *("blur_px", "Blur", "px", None),
        "The standard deviation of the Gaussian that best explains the softness of the vessels",
        lambda r: r.blur,
    ),
    Measure(
        *("eye", "Eye", "", None),
        "From DICOM, or else the side of the disc on which the fovea lies. A mirrored "
        "photograph gives the other eye",
        figures.eye,
    ),
    Measure(
        *("um_per_px", "Scale", "µm per pixel", None),
        "Given, from DICOM, or from an assumed disc",
        lambda r: r.scale_used[0],
    ),
    Measure(
        *("scale_source", "Source of the scale", "", None),
        "Which of the three it is",
        lambda r: r.scale_used[1],
    ),
)
