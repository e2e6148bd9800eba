"""Text layouts that give themselves away, and how each is read. To add one, add a declaration."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dimred.io.raw import Content
from dimred.io.tables.table import Declared


@dataclass(frozen=True)
class Signature:
    name: str
    pattern: str
    """Searched in the first rows, whose cells are joined by tabs. The data begins where it ends.

    Groups: `header` is the row of names; `about` holds rows that describe the samples; `rows` counts
    further such rows below the match, and `columns` the annotations after the first column; `width`
    must be the number of values in a row; `roles` holds rows that give each column's type or role.
    """
    holds: Content | None = None
    features_in_rows: bool = False
    id: str = ""
    """Like the next four, a pattern for the names of columns, or for their `roles` if there are any."""
    label: str = ""
    annotations: str = ""
    categorical: str = ""
    flags: str = ""
    affix: str = ""
    """A pattern that is removed from the names of columns, and of rows that describe the samples."""
    erased: str = ""
    """Removed from cells. A cell that is left empty is missing."""
    comment: str = ""
    """What a line that is no data begins with."""
    note: str = ""

    def declare(self, names: Sequence[str], leading: int, roles: Sequence[Sequence[str]]) -> Declared:
        """`leading` columns after the first are annotations too."""
        cells = [pair for row in roles or [names] for pair in zip(names, row, strict=False)]

        def named(pattern: str) -> list[str]:
            return [name for name, cell in cells if pattern and re.fullmatch(pattern, cell, re.IGNORECASE)]

        flags = named(self.flags)
        return Declared(
            id=next(iter(named(self.id)), None),
            label=next(iter(named(self.label)), None),
            annotations={*named(self.annotations), *names[1 : 1 + leading], *flags},
            categorical=named(self.categorical),
            flags=flags,
            features_in_rows=self.features_in_rows,
            holds=self.holds,
        )


_ORANGE_TYPE = r"([cdst]|continuous|discrete|string|time|[^\t\n ]+ [^\t\n]+)?"
_ORANGE_ROLE = r"((class|meta|ignore|weight|[miw])( [^\t\n]*)?|\w+=[^\t\n]*)?"

SIGNATURES = (
    Signature(
        "featureCounts output",
        r"^(?P<header>Geneid\tChr\tStart\tEnd\tStrand\tLength\t.+)\n",
        holds="counts", features_in_rows=True, id="Geneid", annotations="Chr|Start|End|Strand|Length",
    ),
    Signature(
        "a BIOM table",
        r"^(?P<header># ?(OTU|Feature|ASV)[ _]?ID\t.+)\n",
        holds="taxa", features_in_rows=True, id=".*", annotations="taxonomy|confidence",
    ),
    Signature(
        "QIIME 2 metadata",
        r"\A(?P<header>.+)\n(?P<roles>#q2:types\t.*)\n", id=".*", categorical="categorical",
    ),
    Signature(
        "a mothur shared file",
        r"^(?P<header>label\tGroup\tnum(Otus|ASVs)\t.+)\n",
        holds="taxa", id="Group", annotations="label|num(Otus|ASVs)",
    ),
    Signature(
        "GCT 1.2",
        r"^#1[.,]2\n\d+\t\d+\n(?P<header>.+)\n",
        holds="genes", features_in_rows=True, id=".*", annotations="Description",
    ),
    Signature(
        "GCT 1.3",
        r"^#1[.,]3\n\d+\t\d+\t(?P<columns>\d+)\t(?P<rows>\d+)\n(?P<header>.+)\n",
        holds="genes", features_in_rows=True, id=".*",
    ),
    Signature(
        "a GEO series matrix",
        r"^(?P<about>(!Sample_.*\n)*)!series_matrix_table_begin\n(?P<header>.+)\n",
        holds="genes", features_in_rows=True, id=".*", affix="^!Sample_", comment="!series_matrix_table_end",
    ),
    Signature(
        "a GEO data set",
        r"^!dataset_table_begin\n(?P<header>.+)\n",
        holds="genes", features_in_rows=True, id=".*", annotations=r"(?!GSM\d).*",
        comment="!dataset_table_end",
    ),
    *(
        Signature(
            f"MaxQuant output, by {quantity}",
            rf"^(?=(.*\t)?Protein IDs[\t\n])(?P<header>(.*\t)?{quantity} .+)\n",
            holds="genes", features_in_rows=True, id="Protein IDs", annotations=f"(?!{quantity} ).*",
            flags="Reverse|(Potential )?contaminant|Only identified by site", affix=f"^{quantity} ",
            note="It writes 0 where a protein was not measured; missing_codes: [0] reads that as missing.",
        )
        for quantity in ("LFQ intensity", "Reporter intensity corrected", "Intensity")
    ),
    Signature(
        "FragPipe output",
        r"^(?=(.*\t)?Protein[\t\n])(?P<header>.+ MaxLFQ Intensity.*)\n",
        holds="genes", features_in_rows=True, id="Protein", annotations="(?!.* MaxLFQ Intensity$).*",
        affix=" MaxLFQ Intensity$",
    ),
    Signature(
        "a MetaboLights table",
        r"^(?=.*database_identifier)(?=.*metabolite_identification)(?P<header>.+)\n",
        holds="genes", features_in_rows=True, id="metabolite_identification",
        annotations="database.*|mass_to_charge|charge|retention_time|taxid|reliability|search_engine.*"
        "|smallmolecule_abundance.*|chemical_shift|multiplicity|fragmentation|modifications",
    ),
    Signature(
        "Bracken output",
        r"^(?=.*taxonomy_lvl)(?=.*_num\b)(?P<header>.+)\n",
        holds="taxa", features_in_rows=True, id="name", annotations="(?!.*_num$).*",
        affix=r"(\.bracken)?_num$",
    ),
    Signature(
        "PLINK genotypes",
        r"^(?P<header>#?FID\tIID\tPAT\tMAT\tSEX\tPHENOTYPE\t.+)\n",
        id="IID", label="PHENOTYPE", annotations="#?FID|PAT|MAT|SEX", erased="^-9$",
    ),
    Signature(
        "PLINK genotypes, by variant",
        r"^(?=.*\(C\)M)(?=.*COUNTED)(?P<header>.+)\n",
        features_in_rows=True, id="SNP", annotations=r"CHR|\(C\)M|POS|COUNTED|ALT",
    ),
    Signature("PLINK components", r"^(?P<header>#?(FID\t)?IID\tPC1\t.+)\n", id="#?IID", annotations="#?FID"),
    Signature(
        "a Qualtrics export",
        r'^(?P<header>(.*\t)?Response ?Id\t.+)\n'
        r'(.+\n\{"ImportId".*\n|(.*\t)?Response ID\t.*\n|(?=\d{4}-\d\d-\d\d ))',
        holds="survey", id="Response ?Id",
        annotations="(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration.*|Finished|Recipient.*"
        "|External(Data)?Reference|Location.*itude|DistributionChannel|UserLanguage|Q_(?-i:[A-Z][a-zA-Z]+)"
        "|.*_(First Click|Last Click|Page Submit|Click Count|TEXT|DO(_.*)?)",
    ),
    Signature(
        "a Eurostat table",
        r"^(?P<header>[^\t\n]*\\(time|TIME_PERIOD|geo)\t.+)\n",
        id=".*", erased=r"^:.*|(?<=\d) +[a-z]+$", note="Flags after the numbers are ignored.",
    ),
    Signature(
        "an Orange table",
        r"(?-i:\A(?P<header>.+)\n(?=(.*\t)?([cd]|continuous|discrete)[\t\n])"
        rf"(?P<roles>({_ORANGE_TYPE}\t)*{_ORANGE_TYPE}\n(({_ORANGE_ROLE}\t)*{_ORANGE_ROLE}\n)?))",
        label="class", annotations="[stmiw]|string|time|meta|ignore|weight",
        categorical="d|discrete|[^=]+ .*",
    ),
    Signature("a scikit-learn data file", r"\A\d+\t(?P<width>\d+)(\t[a-z]\w*)+\n(?=[-\d.\t]+\n)"),
    Signature(
        "word2vec vectors",
        r"\A\d+\t(?P<width>\d+)\n",
        holds="vectors", id=".*",
    ),
)  # fmt: skip
