site_name: grbz-infer
site_description: Calibrated redshift distributions for gamma-ray bursts
use_directory_urls: false  # so that site/index.html also opens from disk

theme:
  name: material
  font: false  # they would come from Google
  features: [navigation.sections, navigation.footer, content.code.copy]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

extra_css: [style.css]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            show_signature_annotations: true
            separate_signature: true
            inherited_members: true
            merge_init_into_class: true
            members_order: source
            filters: ["!^_"]

nav:
  - Start here: index.md
  - Guides:
      - guides/observer.md
      - guides/one-burst.md
      - guides/population.md
  - Reference:
      - reference/commands.md
      - reference/fields.md
      - reference/files.md
      - reference/photometry.md
      - reference/tonight.md
      - reference/plan.md
      - reference/fit.md
      - reference/lookup.md
      - reference/population.md
      - reference/physics.md
      - reference/alerts.md
      - reference/notifications.md
      - reference/circulars.md
      - reference/notices.md
      - reference/python.md
      - reference/api.md
      - reference/models.md
  - Method and limits:
      - method/limits.md
      - method/gamma-rays.md
      - method/afterglow.md
      - method/hosts.md
      - method/fit.md
      - method/population.md
  - Validation:
      - validation/index.md
      - validation/model-card.md
      - validation/afterglow.md
      - validation/replay.md
      - validation/notifications.md
      - validation/plan.md
      - validation/fit.md
      - validation/population.md
      - validation/lookup.md
      - validation/circulars.md
      - validation/comparison.md
      - validation/reproduction.md
      - validation/speed.md
  - Developing:
      - developing/architecture.md
      - developing/training.md
