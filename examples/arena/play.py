#!/usr/bin/env python3
"""Plays the arena on the X display with real key and mouse events, and checks what comes of them.

usage: play.py GAME SCREENSHOT_FOLDER [MOTES]

The game's server is used to look and to take pictures. With the `motes` program, a shell connects too.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

PATIENCE = 60
PIXELS_IN_A_METRE = 40


class Player:
    def __init__(self, address, assets, pictures):
        self.address, self.assets, self.pictures = address, assets, pictures
        self.http = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.session = f"/shell/session/{json.loads(self.request('PUT', '/shell/session'))['session']}"
        self.window = xdotool("search", "--sync", "--name", "^Arena$").split()[0]
        xdotool("windowfocus", "--sync", self.window)

    def request(self, method, path, body=None):
        request = urllib.request.Request(self.address + path, body, method=method)
        with self.http.open(request, timeout=PATIENCE) as reply:
            return reply.read()

    def ask(self, line):
        return json.loads(self.request("PUT", self.session, line.encode()))["results"][-1]["result"]

    def get(self, entity, component):
        return self.ask(f"get {entity} {component}")[component]

    def score(self):
        return self.get("$", "Score")

    def matches(self, query):
        return self.ask(f'query "{query}"')

    def console(self):
        """The text that the console shows on the screen."""
        return "\n".join(self.ask("console"))

    def until(self, what, has_happened):
        deadline = time.monotonic() + PATIENCE
        while not has_happened():
            if time.monotonic() > deadline:
                self.picture("failure")
                sys.exit(f"never happened: {what}\n{self.console()}")
            time.sleep(0.03)
        held, wanted = json.loads(self.request("PUT", self.session, b'bodies; query "[none] Body"'))["results"]
        if held["result"] != len(wanted["result"]):
            sys.exit(f"after '{what}': {held['result']} bodies for {len(wanted['result'])} entities")
        print(f"ok: {what} ({held['result']} bodies)", flush=True)

    def picture(self, name):
        png = self.request("GET", f"{self.session}/resource/{self.ask('capture')['name']}")
        if not png.startswith(b"\x89PNG") or png[16:24] != (1280).to_bytes(4, "big") + (720).to_bytes(4, "big"):
            sys.exit("the capture is no PNG of 1280 by 720")
        (self.pictures / f"{name}.png").write_bytes(png)

    def point(self, x, y):
        at = (round(640 + x * PIXELS_IN_A_METRE), round(360 + y * PIXELS_IN_A_METRE))
        xdotool("mousemove", "--window", self.window, *at)

    def aims_and_scores(self, points):
        for foe in self.matches("Pose, [none] Hunter")[:1]:
            pose = foe["fields"][0]["value"]["Pose"]
            self.point(pose["x"], pose["y"])
        return self.score()["points"] >= points

    def edit(self, old, new):
        level = self.assets / "level.flecs"
        level.write_text(level.read_text().replace(old, new))


def xdotool(*arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=PATIENCE).stdout


def enter(*parts):
    """Types text, with Tab after each part but the last, and Enter after that."""
    for part, key in zip(parts, ["Tab"] * (len(parts) - 1) + ["Return"]):
        xdotool("type", part)
        xdotool("key", key)


def begin_and_fly(player):
    player.point(0, 1.2)
    player.until("the button lights up", lambda: player.get("hud.title.begin", "Panel")["fill"] > 0.2)
    player.picture("1-title")
    xdotool("click", 1)
    player.until("a click begins the game", lambda: player.score()["stage"] == "Fighting")
    xdotool("keydown", "a")
    player.until("the ship flies left", lambda: player.get("player", "Pose")["x"] < -1)
    xdotool("keyup", "a")


def use_the_console(player, motes):
    xdotool("key", "grave")
    # A slow machine must not get the ship shot down between two steps.
    enter("set player Health {full: 60}")
    enter("spa", "Hiv", "1 {9, -4}")
    xdotool("key", "Up", "Return")
    player.until("completion and history spawn two", lambda: len(player.matches("(IsA, Hive)")) == 2)
    enter("spawn Warden 1 {5, 2}; spawn Drone 9 {-7, -4}; spawn Gunner 2 {-11, 3}")
    enter("capture")
    player.until("the console captures the screen", lambda: "image/png" in player.console())
    if motes:
        shell = [motes, "shell", "--connect", player.address, "-c", "spawn Dart 3 {12, 0}"]
        subprocess.run(shell, check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE)
        player.until("a connected shell spawns too", lambda: len(player.matches("(IsA, Dart)")) == 3)
    else:
        print("skipped: a connected shell, since no `motes` program was given")
    player.picture("2-console")
    xdotool("key", "grave")


def fight(player):
    xdotool("mousedown", 1)
    player.until("shots score", lambda: player.aims_and_scores(40))
    player.picture("3-fight")
    xdotool("mouseup", 1)


def save_edit_and_load(player):
    # The open console holds the game still, so that values can be compared.
    xdotool("key", "grave", "F5")
    player.until("F5 saves", (player.assets / "quick.save").exists)
    saved = player.score(), player.get("player", "Pose")
    player.edit("  squads {", "  Depot extra(x: 12.5, barrels: 3)\n  squads {")
    player.until("the level reloads and the score stays", lambda: player.ask("find extra") and player.score() == saved[0])

    xdotool("key", "grave", "keydown", "w")
    player.until("play goes on", lambda: player.get("player", "Pose")["y"] < saved[1]["y"] - 0.5)
    xdotool("keyup", "w", "key", "grave", "F9")
    player.until(
        "F9 loads into the edited level",
        lambda: (player.score(), player.get("player", "Pose")) == saved and player.ask("find extra"),
    )
    xdotool("key", "grave")


def rewind(player):
    def tick():
        return player.ask("tick")

    start = tick()
    player.until("time passes", lambda: tick() > start + 45)
    xdotool("keydown", "r")
    player.until("R turns it back", lambda: tick() <= start)
    player.picture("4-rewind")
    xdotool("keyup", "r")
    player.until("it runs on", lambda: tick() > start + 5)


def meet_bad_input(player):
    player.edit("Wall north(", "Wal north(")
    player.until("a broken script shows its error", lambda: "did you mean `Wall`" in player.console())
    player.picture("5-error")
    save = player.assets / "quick.save"
    save.write_bytes(save.read_bytes()[:-100])
    xdotool("key", "F9")
    player.until("a damaged save is reported", lambda: "quick.save: " in player.console())
    digest = player.ask("digest")
    player.until("the last good level runs on", lambda: player.ask("digest") != digest and player.ask("find north"))


def main(game, pictures, motes=None):
    Path(pictures).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for script in (Path(__file__).parent / "assets").glob("*.flecs"):
            shutil.copy(script, folder)
        with subprocess.Popen([game, "--assets", folder, "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
            try:
                address = process.stdout.readline().split()[-1].removesuffix("/inspector/")
                player = Player(address, Path(folder), Path(pictures))
                begin_and_fly(player)
                use_the_console(player, motes)
                fight(player)
                save_edit_and_load(player)
                rewind(player)
                meet_bad_input(player)
                xdotool("key", "grave")
                enter("quit")
                return process.wait(PATIENCE)
            finally:
                process.kill()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else __doc__)
