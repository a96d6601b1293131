"""The front end: one text, its sentences and their places, its kind, and vetoes."""

import random

import pytest

from grbz_infer.messages.message import Unread
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.reader import read_circular
from grbz_infer.readers.circulars.reddening import galactic_reddening
from grbz_infer.readers.circulars.subjects import Kind
from grbz_infer.readers.circulars.text import normalise
from grbz_infer.readers.circulars.vetoes import Candidate, Veto, after, before, sift
from tests.grbz_infer.alerts import samples


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r"$r^{\prime} = 20.1 \pm 0.1$, $z \gtrsim 3$", "r' = 20.1 ± 0.1, z > 3"),
        ("*r* = **20.1**, _g_ &gt; 22, `i` and r`", "r = 20.1, g > 22, i and r'"),
        ("[GCN 101](https://example.org/101) at https://example.org/a", "GCN 101 at"),
        ('a "bright" source 2" away', 'a bright source 2" away'),
        ("r\ufffd = 20.1 \ufffd\ufffd 0.1 in \ufffd all", "r' = 20.1 ± 0.1 in all"),
        ("20.1\x1b$B!^\x1b(B0.1 at T0(BAT)", "20.1±0.1 at T0"),
        ("time-\naveraged g- and r-band", "time-averaged g- and r-band"),
        ("| R | V |\n|---|---|\n\n| 20 | 21 |", "| R | V |\n| 20 | 21 |"),
    ],
)
def test_one_spelling(written, plain):
    assert normalise(written) == plain


def test_sentences_keep_their_places():
    chance = random.Random(0)
    words = ("The", "A.", "et al.", "end.", "İ", "\n", "20.1", "Circ.", "**", "ß", "R")
    for _ in range(200):
        circular = Circular("", " ".join(chance.choices(words, k=30)))
        assert " ".join(each.text for each in circular.sentences) == circular.text
        for each in circular.sentences:
            assert circular.lower[each.start : each.end] == each.lower
            assert circular.sentence_at(each.start) == each


@pytest.mark.parametrize(
    ("subject", "kind"),
    [
        ("Office hours", Kind.NO_BURST),
        ("LIGO/Virgo S310214a: Swift observations", Kind.NO_BURST),
        ("GRB 310214A: Konus-Wind detection", Kind.HIGH_ENERGY),
        ("GRB 310214A: radio observations", Kind.RADIO),
        ("GRB 310214A: pre-burst images", Kind.ARCHIVAL),
        ("GRB 310214A: a supernova", Kind.SUPERNOVA),
        ("GRB 310214A: its host galaxy", Kind.HOST),
        ("GRB 310214A: afterglow and host galaxy", Kind.FOLLOW_UP),
    ],
)
def test_kinds(subject, kind):
    assert Circular(subject, "").kind is kind


def test_the_first_veto_gives_its_reason():
    circular = Circular("", "We assume 1. The star has 2, we think. It has 3 in all. It has 4.")
    found = [Candidate(circular, i, i + 1, c) for i, c in enumerate(circular.text) if c.isdigit()]
    vetoes = (
        Veto("assumed", before("assume"), is_quiet=True),
        Veto("a star's", before("star")),
        Veto("qualified", after(r",| in")),
    )
    kept, unread = sift(found, vetoes)
    assert [each.value for each in kept] == ["4"]
    assert unread == [Unread("2", "a star's"), Unread("3", "qualified")]


@pytest.mark.parametrize(
    ("text", "ebv"),
    [
        ("E(B-V) = 0.10 (Schlegel et al. 1998)", 0.086),
        ("E(B-V) of 0.10", 0.086),
        ("E_(B-V) = 0.10 (Schlafly & Finkbeiner 2011)", 0.1),
        ("The host has E(B-V) = 0.30", float("nan")),
    ],
)
def test_reddening_is_on_one_scale(text, ebv):
    assert galactic_reddening(Circular("", text)) == pytest.approx(ebv, nan_ok=True)


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("GRB candidate 310214A", "GRB 310214A"),
        ("grb310214a", "GRB 310214A"),
        ("GRB 20310214A", "GRB 310214A"),
        ("GRB(?) 310214A", "GRB 310214A"),
        ("ep-310214A", "EP310214a"),
        ("EP-WXT01709990001", "EP 01709990001"),
        ("EP/WXT 01709990001", "EP 01709990001"),
        ("SVOM sb-31021403", "sb31021403"),
    ],
)
def test_spellings_of_names(written, label):
    message = read_circular(f"{written}: afterglow", "We detect it at r = 20.1 +/- 0.1.")
    assert (message.label, len(message.points)) == (label, 1)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("The precursor has a fluence (10-1000 keV) of 1e-7 erg/cm2.", "a part of the burst"),
        ("The fluence (10-1000 keV) is > 1e-7 erg/cm2.", "only a limit"),
        ("The fluence (10-1000 keV) is 1e7 erg/cm2.", "no burst has"),
        ("The fluence (1-10 keV) is 1e-7 erg/cm2.", "too soft"),
        ("The peak flux (10-1000 keV) is 4.0 ph/cm2/s.", "timescale"),
        ("In the rest frame, T90 is 10 s.", "rest frame"),
        ("T90 is 10 s. T90 is 30 s.", "several values"),
        ("The fit has Epeak = 100 keV (fixed).", "fixed"),
        ("The first pulse is fit by a power law with an index of -1.5.", "a part of the burst"),
    ],
)
def test_a_gamma_ray_value_that_is_left_out_is_reported(text, reason):
    message = read_circular(samples.GBM_SUBJECT, text)
    assert not message.values
    assert message.unread and all(reason in each.reason for each in message.unread)


def test_a_parts_value_is_not_reported_beside_the_whole_bursts():
    part = " The precursor has a fluence (10-1000 keV) of 1e-7 erg/cm2."
    assert not read_circular(samples.GBM_SUBJECT, samples.GBM + part).unread
