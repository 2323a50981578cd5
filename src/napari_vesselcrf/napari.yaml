name: napari-vesselcrf
display_name: Retinal vessels
visibility: public
categories: [Segmentation, Measurement, Annotation]
contributions:
  commands:
    - id: napari-vesselcrf.panel
      title: Segment retinal vessels
      python_name: napari_vesselcrf.gui.panel:VesselPanel
    - id: napari-vesselcrf.sample
      title: Open the sample fundus photograph
      python_name: napari_vesselcrf.gui.plugin:sample
    - id: napari-vesselcrf.read_case
      title: Open a vessel case
      python_name: napari_vesselcrf.gui.plugin:case_reader
    - id: napari-vesselcrf.read_dicom
      title: Open an ophthalmic DICOM photograph
      python_name: napari_vesselcrf.gui.plugin:dicom_reader
  widgets:
    - command: napari-vesselcrf.panel
      display_name: Vessel panel
  menus:
    napari/layers/segment:
      - command: napari-vesselcrf.panel
  sample_data:
    - command: napari-vesselcrf.sample
      key: fundus
      display_name: Fundus photograph
  readers:
    - command: napari-vesselcrf.read_case
      filename_patterns: ["*.vesselcrf"]
    - command: napari-vesselcrf.read_dicom
      filename_patterns:
        - "*.dcm"
        - "*.dicom"
        - "*.dic"
        - "*.ima"
        - "*.op"
        # Archives name files by a dotted number, or with no suffix. "*" would make napari ask
        # which reader to use for every JPEG.
        - "*.[0-9]"
        - "*.[0-9][0-9]"
        - "*.[0-9]*[0-9][0-9]"
        - "[!.][!.][!.]"
        - "[!.][!.][!.][!.]"
        - "[!.][!.][!.][!.][!.]"
        - "[!.][!.][!.][!.][!.][!.]"
        - "[!.][!.][!.][!.][!.][!.][!.]"
        - "*[!.][!.][!.][!.][!.][!.][!.][!.]"
