"""A Kafka consumer for GCN, whose credentials stay out of everything that it reports."""

import base64
import logging
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from grbz_infer.errors import GrbzError, InputError, import_extra

_ID, _SECRET = "GCN_CLIENT_ID", "GCN_CLIENT_SECRET"
_SETTINGS_PREFIX = "GCN_KAFKA_"
_DEFAULTS = {
    # A group that has committed nothing yet would otherwise skip what came while it was down.
    "auto.offset.reset": "earliest",
    # After a crash, the broker waits this long before the restarted listener gets any message.
    "session.timeout.ms": "10000",
}


def without_credentials(text: str) -> str:
    """The text with the credentials blanked out. A server may quote them in an error."""
    credentials = _credentials()
    as_sent = base64.b64encode(os.fsencode(":".join(credentials))).decode()
    for secret in sorted((*credentials, as_sent), key=len, reverse=True):
        if secret:
            text = text.replace(secret, "[hidden]")
    return text


def log_or_raise(log: Callable[[str], None], error: Any) -> None:
    """Report a `KafkaError` that the client recovers from by itself, and raise any other."""
    if error.fatal():
        raise GrbzError(without_credentials(f"the Kafka client has failed: {error.str()}"))
    log(error.str())


def _credentials() -> tuple[str, str]:
    return os.environ.get(_ID, "").strip(), os.environ.get(_SECRET, "").strip()


class _Forwarder(logging.Handler):
    def __init__(self, log: Callable[[str], None]) -> None:
        super().__init__()
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        self._log(record.getMessage())


def open_consumer(
    group: str, broker: str | None, plaintext: bool, log: Callable[[str], None]
) -> Any:
    """A consumer that commits nothing by itself. `log` gets the client's log and errors."""
    gcn_kafka = import_extra("gcn_kafka", "gcn", "listen")
    from confluent_kafka import KafkaException

    def on_commit(error: Any, _: object) -> None:
        if error:
            log(f"an offset was not committed, and the next will cover it: {error.str()}")

    # Left alone, the client writes its log straight to standard error.
    logger = logging.Logger("kafka")
    logger.addHandler(_Forwarder(log))
    own = {"group.id": group, "enable.auto.commit": False, "enable.partition.eof": True}
    hooks = {"logger": logger, "error_cb": partial(log_or_raise, log), "on_commit": on_commit}
    settings = _DEFAULTS | dict(gcn_kafka.config_from_env(prefix=_SETTINGS_PREFIX))
    try:
        return gcn_kafka.Consumer(_with_access(settings, broker, plaintext) | own | hooks)
    except KafkaException as error:
        cause = without_credentials(error.args[0].str())
        raise InputError(f"the Kafka client refuses its settings: {cause}") from None


def _with_access(settings: dict[str, str], broker: str | None, plaintext: bool) -> dict[str, Any]:
    if broker:
        settings["bootstrap.servers"] = broker
    if plaintext or settings.get("security.protocol", "").lower() == "plaintext":
        if "bootstrap.servers" not in settings:
            raise InputError("--plaintext needs --broker: GCN takes only encrypted connections")
        return settings | {"security.protocol": "plaintext"}
    client_id, secret = _credentials()
    if not (client_id and secret):
        raise InputError(f"set {_ID} and {_SECRET}; https://gcn.nasa.gov/quickstart issues them")
    return settings | {"client_id": client_id, "client_secret": secret}
