"""GCN's Kafka topics that are read: the circulars, and the missions' notices."""

DEFAULT_TOPICS = (
    "gcn.circulars",
    *(f"gcn.classic.voevent.FERMI_GBM_{k}" for k in ("ALERT", "FLT_POS", "GND_POS", "FIN_POS")),
    *(f"gcn.classic.voevent.SWIFT_{k}" for k in ("BAT_GRB_POS_ACK", "BAT_TRANS", "XRT_POSITION")),
    *(f"gcn.notices.svom.voevent.{instrument}" for instrument in ("grm", "eclairs", "mxt")),
    "gcn.notices.einstein_probe.wxt.alert",
    "gcn.notices.swift.bat.guano",
)
