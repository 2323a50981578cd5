"""Step 3: choose a model and run it."""

from functools import partial
from typing import get_args

from napari.layers import Image
from qtpy.QtCore import QSignalBlocker
from qtpy.QtWidgets import QComboBox

from napari_vesselcrf.case.analysis import refreshed, unary_of, with_imported_mask
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.record import IMPORTED
from napari_vesselcrf.core.arrays import Plane, sigmoid
from napari_vesselcrf.crf import Engine
from napari_vesselcrf.gui.steps.open import IMAGES
from napari_vesselcrf.gui.steps.step import VESSELS, Bench, Step
from napari_vesselcrf.gui.widgets import Fold, ask_to_open, row, sentence
from napari_vesselcrf.io.images import read_mask, write_mask
from napari_vesselcrf.io.names import legible
from napari_vesselcrf.model.file import load_model, load_models
from napari_vesselcrf.pipeline import Progress, estimate, segment_measured, working_view

MODELS = {"network": "Network (most accurate)", "paper": "Paper (Orlando et al. 2017)"}
PROBABILITY, UNARY = "Probability", "Probability before the CRF"


class SegmentStep(Step):
    """Make, import or save the mask."""

    TITLE = "3  Segment"
    LAYERS = (VESSELS,)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._models, self._engines, self._maps = QComboBox(), QComboBox(), QComboBox()
        for name, title in MODELS.items():
            self._models.addItem(title, name)
        self._models.currentIndexChanged.connect(self._choose)
        self._engines.addItems(get_args(Engine))
        self._engines.currentTextChanged.connect(partial(setattr, self.session, "engine"))
        self.assemble(
            bench.button("Segment", self.session.segment),
            row(sentence("Model:"), self._models),
            row(
                bench.button("Save mask…", self._save_mask),
                bench.button("Import mask…", self._import_mask, "Review a mask made elsewhere"),
            ),
            Fold(
                "Expert: model, engine and maps",
                bench.button("Load model file…", self._load_model),
                row(sentence("CRF engine:"), self._engines),
                row(self._maps, bench.button("Add as layer", self._add_map)),
            ),
        )
        self.session.opened.connect(self._show_model)
        self._show_model()

    @property
    def done(self) -> bool:
        """While there is a mask that is up to date."""
        case = self.session.case
        return bool(case and case.segmented is not None and not (case.stale or self._is_other))

    @property
    def _is_other(self) -> bool:
        """Whether a person has chosen another model than the one that made the mask."""
        session = self.session
        made = session.require().record.model
        return session.chose_models and made not in (session.models.vessels.identity, IMPORTED)

    def refresh(self) -> None:
        """Say whether the mask is up to date."""
        case = self.session.case
        self._show_model()
        if case is None:
            advice = "Open a photograph first."
        elif case.segmented is None:
            advice = "Press Segment to find the vessels."
        elif not self.done:
            advice = "The settings have changed: press Segment again. Your corrections are kept."
        elif case.record.model not in (self.session.next_models.vessels.identity, IMPORTED):
            advice = f"The mask is from {case.record.model}. Segment would use the model below."
        else:
            advice = "The vessels are in cyan. Check them in Review, or go on to Results."
        self.advice.setText(advice)

    def _choose(self) -> None:
        self.session.choose_models(load_models(self._models.currentData()))
        self.refresh_if_active()

    def _show_model(self, *_: object) -> None:
        model, box = self.session.next_models.vessels, self._models
        identities = [load_models(box.itemData(i)).vessels.identity for i in range(box.count())]
        with QSignalBlocker(box):
            box.setCurrentIndex(identities.index(model.identity))
        maps = [PROBABILITY, UNARY, *model.map_labels]
        if maps != [self._maps.itemText(i) for i in range(self._maps.count())]:
            self._maps.clear()
            self._maps.addItems(maps)

    def _load_model(self) -> None:
        if path := ask_to_open(self, "Load a model", "Models (*.json *.onnx)"):
            self._models.addItem(legible(path.name), load_model(path))
            self._models.setCurrentIndex(self._models.count() - 1)

    def _save_mask(self) -> None:
        case = self.session.require(segmented=True)
        models = self.session.models_for(case)
        self.export(
            "_vessels.png",
            "PNG (*.png);;TIFF (*.tif *.tiff)",
            lambda path: write_mask(path, refreshed(case, models).vessels),
        )

    def _import_mask(self) -> None:
        near = self.session.require().photograph.path
        if not (path := ask_to_open(self, "Import a vessel mask", IMAGES, near)):
            return

        models = self.session.models

        def work(case: Case, _: Progress) -> Case:
            return with_imported_mask(case, read_mask(path, case.fov.shape, kind="vessels"), models)

        def done(case: Case, imported: Case) -> None:
            self.session.commit(case.with_mask_of(imported).edited())

        self.session.compute(work, done, key="segment", label="Importing")

    def _add_map(self) -> None:
        name, engine = self._maps.currentText(), self.session.engine
        models = self.session.next_models

        def work(case: Case, progress: Progress) -> Plane:
            inputs = (case.photograph.pixels, case.fov, case.record.measurements)
            parameters = case.record.overrides or estimate(models, case.record.measurements)
            if name == PROBABILITY:
                return segment_measured(*inputs, models, parameters, engine, progress).probability
            if name == UNARY:
                view, unary = unary_of(case, models)
                return view.frame.restore(sigmoid(unary.score))
            view, scaled = working_view(*inputs, models.vessels.working_disc, parameters)
            return view.frame.restore(models.vessels.maps(view, scaled)[name])

        def done(_: Case, plane: Plane) -> None:
            layer = self.canvas.layer(name, lambda: Image(plane, name=name, colormap="viridis"))
            layer.data = plane
            layer.reset_contrast_limits()
            self.canvas.set_shown(name)

        self.session.compute(work, done, key="map", label=f"Computing {name}")
