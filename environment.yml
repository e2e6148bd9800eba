# Generated from pyproject.toml by `make docs`.
name: dimred
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - charset-normalizer>=3.4
  - jinja2>=3.1
  - matplotlib-base>=3.10
  - numba>=0.63,<0.69
  - numpy>=2.2
  - pandas>=2.2.2
  - pillow>=10
  - pyarrow>=18
  - pydantic>=2.11
  - pygments>=2.18
  - pyyaml>=6
  - requests>=2.30
  - scikit-learn>=1.7
  - scipy>=1.15
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - typing-extensions>=4.12.2
  - pip:
      - snakemake>=9.27,<10
      - -e .
