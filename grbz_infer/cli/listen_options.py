"""The options of `grbz-infer listen`, apart from the command so that `--help` stays instant."""

from argparse import ArgumentParser
from pathlib import Path


def add_listen_options(parser: ArgumentParser) -> None:
    """Add the options that only `listen` has."""
    parser.epilog = (
        "GCN's credentials come from GCN_CLIENT_ID and GCN_CLIENT_SECRET. Any other Kafka setting "
        "can be given as a variable too, such as GCN_KAFKA_SESSION_TIMEOUT_MS. Messages go to the "
        "Apprise addresses in GRBZ_NOTIFY."
    )
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="append to a file, not standard output")
    add("--board", type=Path, metavar="FILE.html", help="keep the page of `tonight` up to date")
    add("--site", metavar="NAME|LAT,LON", help="your observatory, for the page and the messages")
    add(
        "--when",
        metavar="CONDITION",
        help="when to send a message, such as 'p_z_gt_4>0.5 and dec<30' (a likely distant burst)",
    )
    add(
        "--state",
        type=Path,
        metavar="FILE",
        help="remembers the consumer group, its place and the bursts; one for each listener "
        "(~/.local/state/grbz-infer/listen.sqlite)",
    )
    add(
        "--topic",
        action="append",
        metavar="NAME",
        help="may be repeated (gcn.circulars, and the missions' notices)",
    )
    add("--group", metavar="NAME", help="consumer group (the one in the state file)")
    add("--broker", metavar="HOST:PORT", help="a Kafka broker other than GCN's")
    add("--plaintext", action="store_true", help="reach --broker with no encryption and no login")
