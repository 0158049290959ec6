import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from media import FACE, FACE_SIZE, events_in, face_of, person, records, shallow_pictures, succeed, write_video

import focustrack
from focustrack.evaluation.scenes import Shot, Subject, photo, render
from focustrack.evaluation.spoiling import defocused


def filmed(subjects, seconds=1.2, focus=((0, 0.0),)):
    return [
        picture for picture, _ in render([Shot(photo("rocket"), seconds, subjects, list(focus))], FACE_SIZE, noise=1)
    ]


def kinds(pictures):
    return [(event.kind, event.first_frame, event.last_frame) for event in events_in(pictures)]


@pytest.mark.parametrize("method", ["guided", "ensemble"])
def test_the_data_follows_a_moving_face(method):
    write_video("a.mp4", filmed([person(0.35, velocity=(0.2, 0))], 0.8))
    succeed("run", "a.mp4", "--data=d.jsonl", "--data=d.csv", "--method", method)
    for record in records("d.jsonl"):
        (face,) = record["faces"]
        assert face["box"] == pytest.approx(list(face_of(0.35 + 0.2 * record["time"])), abs=14)
        assert (face["blur"] < 1.5, face["region"]) == (True, record["regions"][0]["id"])
    *_, row = csv.DictReader(Path("d.csv").read_text().splitlines())
    assert (json.loads(row["faces"]), list(row)[-1]) == (record["faces"], "regions")


def test_a_photo_lists_its_faces_largest_first_with_their_own_blur():
    small = Subject(photo("astronaut")[24:348, 60:380], 0.4, (0.8, 0.5), (0.33, 0.6))
    near, far = focustrack.segment(filmed([person(0.3), small], 0.04)[0]).faces
    assert (near.blur < 1.5, near.region, far.region) == (True, 1, None)
    assert far.blur == pytest.approx(0.4 * 14 / 2, abs=0.8)
    assert focustrack.segment(photo("coffee")).faces == ()


@pytest.mark.parametrize("span", [range(8, 22), range(30)], ids=["for a while", "throughout"])
def test_a_soft_face_over_sharp_clothes_is_a_miss(span):
    pictures = [defocused(rgb, 3.5, face_of(0.5)) if n in span else rgb for n, rgb in enumerate(filmed([person(0.5)]))]
    assert kinds(pictures) == [("face", span[0], span[-1])]


def test_focus_on_the_wall_behind_is_a_miss():
    shot = Shot(photo("gravel"), 0.6, [person(0.5)], aperture=7)
    assert kinds(picture for picture, _ in render([shot], FACE_SIZE, noise=1)) == [("face", 0, 14)]


def test_one_sharp_face_of_two_is_enough():
    assert kinds(filmed([person(0.25), person(0.75, depth=0.5)])) == []


def test_a_soft_face_behind_a_sharp_thing_is_no_fault_and_nor_is_a_pull_to_it():
    scene = [person(0.72, depth=0.5), Subject(photo("coffee"), 0.0, (0.22, 0.6), (0.36, 0.6))]
    assert kinds(filmed(scene)) == []
    assert [kind for kind, *_ in kinds(filmed(scene, 3, [(1, 0.5), (1.5, 0.0)]))] == ["rack"]


def test_a_crop_keeps_the_face_in_a_deep_shot():
    class AllSharp:
        def reset(self):
            pass

        def segment(self, frame):
            return focustrack.Segmentation(np.ones((2, 2)), deep=1.0)

    picture = cv2.resize(photo("gravel"), FACE_SIZE)
    picture[:, :240] = photo("astronaut")[:360, 110:350]
    with focustrack.Writer(reframe="r.mp4", data="d.jsonl") as writer:
        for frame, focus in focustrack.track([picture] * 5, AllSharp()):
            writer.write(frame, focus)
    record = records("d.jsonl")[-1]
    assert record["state"] == "deep"
    assert record["crop"][0] + record["crop"][2] / 2 == pytest.approx(FACE.x + FACE.width / 2 - 110, abs=15)


BLOB = np.array([[[0.5, 0.5], [0.3, 0.5], [0.45, 0.4], [0.55, 0.4]]])


@pytest.mark.parametrize(("odds", "frames"), [(0.6, range(2, 5)), (2.0, range(17, 20))])
def test_a_doubtful_face_that_a_second_look_misses_is_soon_dropped(monkeypatch, odds, frames):
    looks, nothing = iter([(np.array([odds]), BLOB.copy())]), (np.empty(0), BLOB[:0])
    monkeypatch.setattr("focustrack.analysis.faces.find_faces", lambda _: next(looks, nothing))
    assert sum(len(focus.faces) for _, focus in focustrack.track(shallow_pictures(1) * 30)) in frames


def test_what_passed_for_a_face_in_a_soft_picture_is_dropped_when_focus_returns(monkeypatch):
    (sharp,), tracker = shallow_pictures(1), focustrack.Tracker()
    monkeypatch.setattr("focustrack.analysis.faces.find_faces", lambda _: (np.array([odds]), BLOB.copy()))
    odds = 0.6
    soft = [tracker.update(cv2.GaussianBlur(sharp, (0, 0), 3)) for _ in range(3)][-1]
    odds = -0.3  # enough to keep a known face
    clear = [tracker.update(sharp) for _ in range(6)][-1]
    assert (soft.state, len(soft.faces), clear.state, len(clear.faces)) == ("soft", 1, "shallow", 0)
