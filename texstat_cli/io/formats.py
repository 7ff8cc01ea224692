"""The kinds of file that are read, and how to convert those that are not."""

TIFF_SUFFIXES = (".tif", ".tiff", ".btf")
MRC_SUFFIXES = (".mrc", ".mrcs", ".rec", ".map")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
VOLUME_SUFFIXES = (*MRC_SUFFIXES, ".nrrd", ".nii", ".nii.gz", ".h5", ".hdf5")
# Files that may hold a picture for each time point.
WITH_TIME_AXIS = (*TIFF_SUFFIXES, *VOLUME_SUFFIXES)
# What a folder is searched for. Text is left out, as most of it is notes and instruments' records.
IMAGE_SUFFIXES = (
    *TIFF_SUFFIXES,
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".gif", ".bmp"),
    *(".pgm", ".ppm", ".pnm", ".pbm"),
    *VOLUME_SUFFIXES,
    ".npy",
)

BIO_FORMATS = "Open it in Fiji (Plugins > Bio-Formats), and save it as TIFF."
GWYDDION = "Open it in Gwyddion, and save it as an ASCII data matrix (.txt)."
CONVERSIONS = {
    (".dm3", ".dm4", ".czi", ".zvi", ".lsm", ".nd2", ".lif", ".oib", ".oir", ".vsi"): BIO_FORMATS,
    (".mhd", ".mha", ".nhdr", ".am", ".dcm", ".jp2"): "Open it in Fiji, and save it as TIFF.",
    (".raw", ".vol"): "Open it in Fiji (File > Import > Raw), and save it as TIFF.",
    (".emd", ".ser", ".bcf", ".txm", ".h5oina", ".ims"): (
        "Export it as TIFF from the instrument's software."
    ),
    (".gwy", ".spm", ".ibw", ".sur", ".vk4"): GWYDDION,
    (".heic", ".avif", ".jxl", ".psd", ".tga", ".exr", ".dng", ".cr2", ".nef"): (
        "Save it as PNG or TIFF from an image editor."
    ),
    (".npz",): "Save the array alone, with numpy.save.",
}


def is_image(name: str) -> bool:
    """Tell whether a file is named as an image that is read."""
    return name.lower().endswith(IMAGE_SUFFIXES)


def conversion_for(name: str) -> str | None:
    """Say how to convert an image of a format that is not read."""
    for suffixes, advice in CONVERSIONS.items():
        if name.lower().endswith(suffixes):
            return advice
    return None
