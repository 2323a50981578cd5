import numpy as np
import pytest
from napari.components import ViewerModel
from npe2 import PluginManager
from savers import dicom

from napari_vesselcrf.gui.plugin import dicom_reader


@pytest.fixture(autouse=True, scope="module")
def plugins():
    PluginManager.instance().discover()


@pytest.mark.parametrize("name", ["IM0001", "IM1", "A1B2C3DF", "1.2.3.456", "1.2.3.4.OP", "x.dic"])
def test_dicom_opens_when_dropped_whatever_its_name(fundus, tmp_path, name):
    dicom()(tmp_path / name, fundus[:100, 300:400])
    (layer,) = ViewerModel().open(tmp_path / name, plugin=None)
    np.testing.assert_array_equal(layer.data, fundus[:100, 300:400])


@pytest.mark.parametrize("name", ["IMG00001.jpg", "1.2.3.png", "a.jp2", "a.hdf5", "a.tiff"])
def test_other_pictures_are_left_to_napari(name):
    readers = PluginManager.instance().iter_compatible_readers(name)
    assert "napari-vesselcrf" not in {reader.plugin_name for reader in readers}


def test_a_file_that_is_not_dicom_is_declined(tmp_path):
    (tmp_path / "README").write_text("Visit 1")
    assert dicom_reader(str(tmp_path / "README")) is None
