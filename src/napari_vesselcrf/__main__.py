"""python -m napari_vesselcrf"""

from napari_vesselcrf.cli import main

if __name__ == "__main__":
    main()
