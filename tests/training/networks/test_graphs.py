import numpy as np
import pytest

torch = pytest.importorskip("torch")

from napari_vesselcrf.model import runtime  # noqa: E402
from napari_vesselcrf.training.networks.graphs import from_onnx, to_onnx  # noqa: E402
from napari_vesselcrf.training.networks.quantising import quantised  # noqa: E402
from napari_vesselcrf.training.networks.unet import UNet  # noqa: E402


@pytest.mark.parametrize("outputs", [1, 3])
def test_a_network_gives_the_same_logits_as_onnx_and_back(outputs):
    torch.manual_seed(0)
    network, picture = UNet(3, (8, 8), 3).eval(), torch.randn(1, 3, 24, 40)
    for bias in (weights for weights in network.parameters() if weights.ndim == 1):
        bias.data.uniform_(0.1, 1)  # equal ones would be exported as one
    expected = network(picture)[0, :outputs].detach().numpy()
    graph = to_onnx(network, outputs)
    np.testing.assert_allclose(runtime.run(graph, picture[0].numpy(), 4), expected, atol=1e-5)
    again = from_onnx(graph)(picture)[0, :outputs].detach().numpy()
    np.testing.assert_allclose(again, expected, atol=1e-5)


def test_a_network_in_8_bits_gives_nearly_the_same_logits_at_any_size():
    torch.manual_seed(0)
    pictures = np.random.default_rng(0).uniform(-1, 1, (2, 3, 24, 40)).astype(np.float32)
    graph = to_onnx(UNet(3, (8, 8, 8), 1), 1)
    coarse = quantised(graph, [pictures])
    for picture in (pictures[0], pictures[1, :, :, :16]):
        expected = runtime.run(graph, picture, 8)
        error = runtime.run(coarse, picture, 8) - expected
        assert np.abs(error).max() < 0.03 * np.ptp(expected)
