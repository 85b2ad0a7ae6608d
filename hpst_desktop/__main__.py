"""`python -m hpst_desktop` is the `hpst` command."""

import sys

from hpst_desktop.cli.main import main

sys.exit(main())
