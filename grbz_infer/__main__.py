"""The `grbz-infer` command, and `python -m grbz_infer`."""

# Before any other import, so that Ctrl-C during start-up is quiet too.
try:
    from grbz_infer.cli.signals import exit_on_signals

    exit_on_signals()
except KeyboardInterrupt:
    raise SystemExit(130) from None

from grbz_infer.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
