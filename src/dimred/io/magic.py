"""Name a file by its first bytes, so that a message can say what it is."""

import re
from pathlib import Path

_TO_TABLE = "Save the data as CSV or Parquet."
_KNOWN = {
    rb"PAR1": ("a Parquet file", "Set format: parquet."),
    rb"ARROW1|FEA1": ("an Arrow file", "Set format: feather."),
    rb"\x93NUMPY": ("a NumPy array", "Set format: npy."),
    rb"MATLAB \d\.\d MAT": ("a MATLAB file", "Set format: mat."),
    rb"Octave-1-[LB]|# Created by Octave": ("an Octave file", "Save it with save -v7."),
    rb"\x89HDF": ("an HDF5 file", "Set format: h5."),
    rb"FCS\d\.\d ": ("a flow cytometry file", "Set format: fcs."),
    rb"RD[XA]\d\n|X\n\0\0\0": ("an R data file", "Set format: r."),
    rb"(RIFF|RF64)....WAVE": ("a WAV recording", "Set format: wav."),
    rb"%%MatrixMarket": ("a Matrix Market file", "Set format: mtx."),
    rb"(\s*%[^\n]*\n)*\s*(?i:@relation)\s": ("an ARFF file", "Set format: arff."),
    rb"PK\x03\x04.{26}[^\0]{0,80}\.npy": ("a NumPy archive", "Set format: npz."),
    rb"PK\x03\x04.{26}[^\0]{0,80}data\.pkl": ("a PyTorch file", "Save the tensor with numpy.save."),
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": ("an Office file or an archive", "For a workbook, set format: excel."),
    rb"\x80[\x02-\x05]": ("a Python pickle, which is never opened because it can run code", _TO_TABLE),
    rb"\$FL[23]": ("an SPSS file", "Set format: spss."),
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0": ("a Stata file", "Set format: stata."),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": ("a SAS file", _TO_TABLE),
    rb"SQLite format 3": ("an SQLite database", _TO_TABLE),
    rb"CDF[\x01\x02\x05]": ("a NetCDF file", _TO_TABLE),
    rb"%PDF-": ("a PDF document", _TO_TABLE),
    rb".{4}\0{4}\{\"": ("a safetensors file", "Save the tensor with numpy.save."),
    rb"\x6c\x1b\x01": ("a binary PLINK file", "Convert it with plink --recode A."),
    rb"##fileformat=VCF": ("a VCF file", "Convert it with plink --vcf FILE --recode A."),
    rb"[-+\d.,]+( +(qid|\d+):[-+\d.e]+){2,}\s": ("a LIBSVM file", "Convert it with scikit-learn to .npz."),
    rb"BAM\x01|CRAM[\x01-\x04]": ("a file of aligned reads", "Count them first, as with featureCounts."),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": ("an image", "Give a folder of images."),
    rb"fLaC|OggS|ID3[\x02-\x04]": ("compressed audio", "Convert it to WAV."),
    rb".{257}ustar|7z\xbc\xaf|Rar!\x1a": ("an archive", "Unpack it, and name a file or folder in it."),
    rb"version https://git-lfs": ("a Git LFS pointer", "Fetch the data with git lfs pull."),
    rb"\s*<(?i:!doctype|html|\?xml)": ("a web page or XML", "If you downloaded it, check the address."),
    rb"\s*\{.*Biological Observation Matrix": ("a BIOM 1 file", "Convert it with biom convert --to-tsv."),
    rb"\s*(\[\s*)?\{\s*\"[^\"]*\"\s*:": ("JSON", "If it holds a record per sample, set format: jsonl."),
}
_BY_ENDING = {
    ".h5seurat": ("a Seurat file", "Convert it to .h5ad."),
    ".h5mu": ("a MuData file", "Save one modality as .h5ad."),
}
"""Containers that are HDF5 inside, but have a structure of their own."""


def identify(file: Path, name: Path) -> str | None:
    """What `file` is and what to do with it, unless it may be a text table. Its user knows it as `name`."""
    with file.open("rb") as stream:
        start = stream.read(4096)
    for pattern, known in _KNOWN.items():
        if re.match(pattern, start, re.DOTALL):
            what, remedy = _BY_ENDING.get(name.suffix.lower(), known)
            return f"this is {what}. {remedy}"
    return None
