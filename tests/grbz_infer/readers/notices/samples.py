"""Notices of invented triggers, shaped as the missions' are."""


def voevent(packet, *, time="2031-02-14T10:00:00.50", place=(120.5, -30.25, 0.05), **params):
    role, cites = params.pop("role", "observation"), params.pop("retracts", ())
    sent = params.pop("sent", "2031-02-14T10:00:30")
    listed = "\n".join(f'<Param name="{name}" value="{value}"/>' for name, value in params.items())
    cited = "".join(f'<EventIVORN cite="retraction">ivo://x/y#{c}</EventIVORN>' for c in cites)
    position = "<Value2><C1>{}</C1><C2>{}</C2></Value2><Error2Radius>{}</Error2Radius>"
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<voe:VOEvent xmlns:voe="http://www.ivoa.net/xml/VOEvent/v2.0" role="{role}">
<Who><Date>{sent}</Date></Who>
<What><Param name="Packet_Type" value="{packet}"/><Group>{listed}</Group></What>
<WhereWhen><ISOTime>{time}</ISOTime>{position.format(*place) if place else ""}</WhereWhen>
<Citations>{cited}</Citations>
</voe:VOEvent>
"""


def gbm(packet, radius=5.0, **rest):
    place = (0, 0, 0) if packet == 110 else (121.0 + packet / 1000, -31.0, radius)
    url = "http://example.org/2031/bn310214417/quicklook/a.gif"
    return voevent(packet, place=place, TrigID=950522405, LightCurve_URL=url, **rest)


def swift(packet=61, **rest):
    return voevent(packet, TrigID=1900001, **rest)


def svom(packet=202, **rest):
    return voevent(packet, Burst_Id="sb31021401", **rest)


SCHEMA = {"$schema": "https://gcn.nasa.gov/schema/main/gcn/notices/core/Alert.schema.json"}
PLACED = SCHEMA | {"trigger_time": "2031-02-14T10:00:00.5Z", "ra": 120.5, "dec": -30.25}
WXT = PLACED | {"instrument": "WXT", "id": ["01709310214"], "ra_dec_error": 0.05}
GBM = PLACED | {"mission": "Fermi", "instrument": "GBM", "id": ["950522405", "bn310214417"]}
GUANO = PLACED | {
    "mission": "Swift",
    "instrument": "BAT-GUANO",
    "id": ["950522431"],
    "follow_up_event": "Fermi 950522405",
    "ra_dec_error": 0.06,
}
FOLLOW_UP = SCHEMA | {"event_name": "GRB 310214A", "mission": "Dome"}
