"""The feature parameters that depend on a photograph's scale."""

from pydantic import Field

from napari_vesselcrf.core.values import Frozen


class Parameters(Frozen):
    """Lengths in pixels of the photograph. Titles are the paper's symbols."""

    opening_length: float = Field(gt=0, title="l", description="Length of the morphology's lines")
    line_window: float = Field(gt=0, title="W", description="Longest line detector")
    gabor_fine: float = Field(gt=0, title="a1", description="Finest Gabor scale")
    gabor_middle: float = Field(gt=0, title="a2", description="Middle Gabor scale")
    gabor_coarse: float = Field(gt=0, title="a3", description="Coarsest Gabor scale")

    @property
    def gabor_scales(self) -> tuple[float, float, float]:
        """From the finest to the coarsest."""
        return self.gabor_fine, self.gabor_middle, self.gabor_coarse

    def scaled(self, factor: float) -> "Parameters":
        """For a photograph resampled by ``factor``."""
        return Parameters(**{name: value * factor for name, value in self})
