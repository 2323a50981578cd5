"""Ways to save a photograph. Each gives a function of a path and an 8-bit RGB image."""

import numpy as np
import pydicom
import tifffile
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate


def pillow(mode="RGB", **options):
    return lambda path, image: Image.fromarray(image).convert(mode).save(path, **options)


def tiff(change=lambda image: image, **options):
    return lambda path, image: tifffile.imwrite(path, change(image), photometric="rgb", **options)


def deep(encode, factor):
    return lambda path, image: path.write_bytes(encode(image.astype(np.uint16) * factor))


def dicom(photometric="RGB", change=lambda image: image, syntax=None, encode=None, bits=8, **tags):
    def save(path, image):
        dataset = pydicom.Dataset()
        dataset.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
        dataset.PatientName, dataset.PatientID = "Secret^Patient", "SECRET123"
        dataset.set_pixel_data(np.ascontiguousarray(change(image)), photometric, bits)
        dataset.update(tags)
        if encode:
            dataset.PixelData = encapsulate([bytes(encode(change(image)))])
            dataset.file_meta.TransferSyntaxUID = syntax
        elif syntax:
            dataset.compress(syntax)
        dataset.save_as(path, enforce_file_format=True)

    return save


def twelve_bit(image):
    return image.astype(np.uint16) << 4


def save_dicom_document(path, kind=uid.EncapsulatedPDFStorage):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID, dataset.SOPInstanceUID = kind, uid.generate_uid()
    dataset.ensure_file_meta()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.save_as(path, enforce_file_format=True)
