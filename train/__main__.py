"""`python -m train`."""

import sys

from train.cli.main import main

sys.exit(main(sys.argv[1:]))
