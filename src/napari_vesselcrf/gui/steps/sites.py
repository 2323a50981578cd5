"""The table of the vessels behind CRAE and CRVE, and the tools for where they are measured."""

from functools import partial

import numpy as np
from qtpy.QtWidgets import QWidget

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.case.sites import SITE_TITLES, Site, sites_of
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.annotations import site_marks, zones
from napari_vesselcrf.export.art import Art
from napari_vesselcrf.gui.overlays.pen import Movable
from napari_vesselcrf.gui.overlays.sketch import Sketch
from napari_vesselcrf.gui.plots import CalibreProfile
from napari_vesselcrf.gui.steps.step import Bench
from napari_vesselcrf.gui.widgets import Lazy, Table, row, stack
from napari_vesselcrf.morphometry.regions import ZONE_C

SITES = "Zones and measured edges"
SPAN = 1.6  # DD on show around a chosen vessel
MOVE = "Drag a white handle to trim or lengthen a site, or drag its middle along the vessel."


class SiteTab(QWidget):
    """The choice of a vessel outlasts an edit, which makes the rows anew."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session, self._canvas, self._pen = bench.session, bench.canvas, bench.pen
        self._sketch = Sketch(bench.canvas, SITES)
        self._measures: Measures | None = None
        self._sites: list[Site] = []
        self._chosen: str | None = None
        self._table = Table(SITE_TITLES, 70, self._go)
        self._table.fix_columns(36, 54, 88, 98)
        self._profile = Lazy(CalibreProfile)
        controls = row(
            bench.tool("Move sites", self._move, MOVE),
            bench.button("Reset site", self._reset, "Find the chosen vessel's site automatically"),
            bench.button("Reset all", self._reset_all),
        )
        stack(self, self._table, self._profile, controls)
        self._session.opened.connect(self._forget)

    def show_measures(self, measures: Measures | None) -> None:
        """List and draw their vessels."""
        if measures is self._measures and self._canvas.get(SITES) is not None:
            return
        self._measures, self._sites = measures, sites_of(measures) if measures else []
        self._table.show_rows([site.cells for site in self._sites])
        rings = zones(measures.retina.marked_disc) if measures else Art()
        self._sketch.show(rings + site_marks(self._sites))
        self._pen.refresh()
        self._select(self._chosen)

    def select_at(self, point: Point, reach: float) -> bool:
        """Choose the vessel whose site is within ``reach`` pixels of the point, if one is."""
        away = {s: np.linalg.norm(s.stretch(s.ends) - point, axis=1).min() for s in self._sites}
        nearest = min(away, key=away.__getitem__, default=None)
        if nearest is None or away[nearest] > reach:
            return False
        self._select(nearest.number)
        return True

    def _forget(self) -> None:
        self._chosen = None

    def _select(self, number: str | None) -> None:
        self._chosen = number
        self._session.findings.jobs.cancel("profile")
        if (site := self._chosen_site()) is None:
            self._profile.hide()
            return
        self._table.select(self._sites.index(site))
        pixels = self._session.require().photograph.pixels
        title = f"{site.number}: mean of {len(site.trunk.stations)} profiles, and the edges"
        self._session.findings.jobs.submit(
            lambda _: site.profile(pixels),
            lambda calibre: self._profile.chart().show_calibre(calibre, title),
            key="profile",
        )

    def _chosen_site(self) -> Site | None:
        return next((site for site in self._sites if site.number == self._chosen), None)

    def _go(self, index: int) -> None:
        site = self._sites[index]
        self._select(site.number)
        self._canvas.zoom_to(site.ends.mean(axis=0), SPAN * site.retina.disc_diameter)

    def _move(self) -> None:
        measured = self._session.require(segmented=True).record.measurements
        if not self._sites or measured.disc_centre is None:
            raise VesselError("No vessel is measured for CRAE or CRVE in this photograph.")
        if self._chosen_site() is None:
            self._canvas.zoom_to(measured.disc_centre, 1.7 * ZONE_C.outer * measured.disc_diameter)
        self._pen.move(
            lambda: [Movable(s.ends, partial(self._moved, s), s.stretch) for s in self._sites]
        )

    def _moved(self, site: Site, ends: Array) -> None:
        self._session.commit(site.moved_in(self._session.require(), ends))
        self._select(site.number)

    def _reset(self) -> None:
        if (site := self._chosen_site()) is None:
            raise VesselError("Select a vessel in the table first.")
        if site.moved:
            self._session.commit(site.reset_in(self._session.require()))

    def _reset_all(self) -> None:
        if (case := self._session.require()).record.site_edits:
            self._session.commit(case.edited(site_edits=()))
