"""`python -m grbz_infer`: the same as the `grbz-infer` command."""

from grbz_infer.cli.main import main

raise SystemExit(main())
