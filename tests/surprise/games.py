"""Small honest games of many genres. Each is a function of a seed that yields events without end."""

import itertools
import math
import random

import numpy as np

from glitchwatch.scoring.events import Event


def single(number):
    return float(np.float32(number))


def racing(dice):
    """Float32 physics with an uneven frame time, a heading that wraps, gears, laps and rare crashes."""
    cars = [
        {"x": 9.0 * i, "y": 0.0, "speed": 0.0, "heading": 90.0, "gear": 1, "fuel": 60.0, "lap": 1, "lap_time": 0.0}
        for i in range(3)
    ]
    steering, throttle, driven, now = [0.0] * 3, [1.0] * 3, [0.0] * 3, 0
    while True:
        frame = dice.choice((32, 33, 33, 34, 50))
        now, seconds = now + frame, frame / 1000
        for i, car in enumerate(cars):
            if dice.random() < 0.03:
                steering[i], throttle[i] = dice.choice((0, 0, 40, 70, -40)), dice.choice((1, 1, 1, 0.4, -1))
            car["speed"] = max(car["speed"] + (14 * throttle[i] - 0.2 * car["speed"]) * seconds, 0)
            if dice.random() < 0.002:
                car["speed"] *= dice.uniform(0.1, 0.6)
            car["heading"] = (car["heading"] + steering[i] * seconds) % 360
            car["x"] += car["speed"] * seconds * math.cos(math.radians(car["heading"]))
            car["y"] += car["speed"] * seconds * math.sin(math.radians(car["heading"]))
            car["gear"] = 1 + int(car["speed"] / 12)
            car["fuel"] -= 0.1 * max(throttle[i], 0) * seconds
            car["lap_time"] += seconds
            driven[i] += car["speed"] * seconds
            if driven[i] > 600 * car["lap"]:
                car["lap"], car["lap_time"] = car["lap"] + 1, 0.0
            yield Event(now, f"car{i}", values={name: single(value) for name, value in car.items()})


def platformer(dice):
    """Gravity, platforms, coins that buy a life at 100, and unmarked respawns."""
    hero = {"x": 0.0, "y": 0.0, "vy": 0.0, "grounded": True, "coins": 0, "lives": 9, "score": 0}
    run, floor, checkpoint = 0.0, 0.0, 0.0
    for tick in itertools.count():
        if dice.random() < 0.05:
            run = dice.choice((2.5, 2.5, 4.0, -2.5, 0.0))
        hero["x"] += run
        if hero["grounded"] and dice.random() < 0.06:
            hero["vy"], hero["grounded"] = 6.0, False
            floor = max(0.0, floor + dice.choice((-32, -16, 0, 0, 16)))
        if not hero["grounded"]:
            hero["vy"] = max(hero["vy"] - 0.4, -7.0)
            hero["y"] += hero["vy"]
            if hero["vy"] < 0 and hero["y"] <= floor:
                hero["y"], hero["vy"], hero["grounded"] = floor, 0.0, True
        if dice.random() < 0.04:
            hero["coins"], hero["score"] = hero["coins"] + 1, hero["score"] + 10
            if hero["coins"] == 100:
                hero["coins"], hero["lives"] = 0, hero["lives"] + 1
        if dice.random() < 0.01:
            hero["score"] += dice.choice((100, 100, 200, 500))
        if dice.random() < 0.002:
            checkpoint = hero["x"]
        if dice.random() < 0.0012:
            hero |= {"x": checkpoint, "y": 0.0, "vy": 0.0, "grounded": True, "lives": hero["lives"] - 1}
            floor = 0.0
        yield Event(tick, "hero", values={name: round(value, 3) for name, value in hero.items()})


def role_playing(dice):
    """Sparse changes with causes and no ticks: shops, critical hits, rewards that grow, rare treasure."""
    prices = {"potion": 20, "arrow": 2, "scroll": 150, "elixir": 900}
    level, xp = 1, 0
    while True:
        roll, cause = dice.random(), None
        if roll < 0.35:
            cause, changes = "hit", {"hp": -dice.randint(3 + level, 9 + 2 * level) * (2 if dice.random() < 0.05 else 1)}
        elif roll < 0.55:
            cause, changes = "kill", {"xp": dice.choice((10, 15, 40)) * level, "kills": 1}
            xp += changes["xp"]
        elif roll < 0.7:
            cause, changes = "loot", {"gold": math.ceil(dice.lognormvariate(2.5, 0.9) * level)}
        elif roll < 0.85:
            item = dice.choices(list(prices), (10, 6, 2, 0.3))[0]
            count = dice.choice((1, 1, 1, 2, 5, 10))
            cause, changes = "buy", {"gold": -prices[item] * count, item: count}
        elif roll < 0.92:
            cause, changes = "drink", {"potion": -1, "hp": min(50, dice.randint(20, 120))}
        elif roll < 0.98:
            cause, changes = "shoot", {"arrow": -1}
        elif roll < 0.997:
            cause, changes = "quest", {"gold": 250 * dice.randint(1, 4) * level, "xp": 200 * level}
        else:
            cause, changes = "treasure", {"gold": dice.randint(5_000, 40_000)}
        yield Event(entity="hero", cause=cause, changes=changes)
        if xp > 900 * level**2:
            level += 1
            yield Event(entity="hero", cause="level_up", changes={"level": 1, "hp": 12})


def idle(dice):
    """An economy that grows by many orders of magnitude."""
    bank = {"cookies": 0.0, "rate": 1.0, "baked": 0.0, "buildings": 0, "clicks": 0}
    price = 15.0
    for tick in itertools.count():
        clicks = dice.choice((0, 0, 1, 2, 3))
        gain = bank["rate"] * (1 + 0.1 * clicks)
        bank |= {"cookies": bank["cookies"] + gain, "baked": bank["baked"] + gain, "clicks": bank["clicks"] + clicks}
        yield Event(tick, values=dict(bank))
        if bank["cookies"] >= price and dice.random() < 0.3:
            bank |= {"cookies": bank["cookies"] - price, "buildings": bank["buildings"] + 1}
            bank["rate"] *= dice.choice((1.05, 1.1, 1.1, 1.2, 1.35))
            price *= 1.15
            yield Event(tick, values=dict(bank))


def cards(dice):
    """Matches of two fresh players, with small whole numbers and no causes."""
    for match in itertools.count():
        players = [{"deck": 26, "hand": 4, "board": 0, "mana": 0, "crystals": 0, "life": 30} for _ in range(2)]
        for turn in range(40):
            me, foe = players[turn % 2], players[1 - turn % 2]
            names = [f"{match}.{side % 2}" for side in (turn, turn + 1)]
            crystals = min(me["crystals"] + 1, 10)
            me |= {"deck": me["deck"] - 1, "hand": me["hand"] + 1, "crystals": crystals, "mana": crystals}
            yield Event(entity=names[0], values=dict(me))
            while me["hand"] and (cost := dice.randint(1, 7)) <= me["mana"]:
                me |= {"hand": me["hand"] - 1, "mana": me["mana"] - cost, "board": me["board"] + (dice.random() < 0.7)}
                yield Event(entity=names[0], values=dict(me))
            for _ in range(me["board"]):
                if foe["board"] and dice.random() < 0.6:
                    foe["board"] -= 1
                else:
                    foe["life"] -= dice.randint(1, 4)
                yield Event(entity=names[1], values=dict(foe))
            if foe["life"] <= 0:
                break


def survival(dice):
    """Meters that drain and are refilled up to a cap, a day clock, weather, gathering and crafting."""
    you = {"hunger": 100.0, "thirst": 100.0, "health": 100, "hour": 6.0, "warmth": 18.0, "wood": 0, "food": 3}
    for tick in itertools.count():
        you["hunger"] = max(you["hunger"] - 0.25, 0)
        you["thirst"] = max(you["thirst"] - (0.6 if 11 <= you["hour"] < 16 else 0.4), 0)
        you["hour"] = (you["hour"] + 0.125) % 24
        you["warmth"] += 0.05 * (15 - 8 * math.cos(you["hour"] / 24 * math.tau) - you["warmth"]) + dice.gauss(0, 0.1)
        if you["hunger"] > 60 and tick % 5 == 0:
            you["health"] = min(you["health"] + 1, 100)
        roll = dice.random()
        if roll < 0.08:
            you["wood"] += dice.randint(1, 3)
        elif roll < 0.1:
            you["food"] += 1
        elif roll < 0.13 and you["food"] and you["hunger"] < 85:
            you |= {"food": you["food"] - 1, "hunger": min(you["hunger"] + 25, 100)}
        elif roll < 0.16 and you["thirst"] < 70:
            you["thirst"] = 100.0
        elif roll < 0.17 and you["wood"] >= 12:
            you["wood"] -= dice.choice((5, 8, 12))
        elif 0.17 < roll < 0.177:
            you["health"] = max(you["health"] - dice.randint(5, 30), 1)
        yield Event(tick * 20, values={name: round(value, 3) for name, value in you.items()})


def shooter(dice):
    """Reloads, a cooldown, a yaw that wraps at ±π, and unmarked respawns."""
    fresh = {"hp": 100, "clip": 30, "reserve": 120, "cooldown": 0.0}
    players = [fresh | {"x": 0.0, "yaw": 0.0, "deaths": 0} for _ in range(4)]
    pace, firing = [0.0] * 4, [False] * 4
    for tick in itertools.count():
        for i, me in enumerate(players):
            pace[i] = 0.8 * pace[i] + dice.gauss(0, 0.3)
            firing[i] ^= dice.random() < 0.1
            me["x"] += pace[i]
            me["yaw"] = math.remainder(me["yaw"] + dice.gauss(0, 0.08) * dice.choice((0, 1, 1, 3)), math.tau)
            me["cooldown"] = max(me["cooldown"] - 0.1, 0)
            if me["cooldown"] == 0 and dice.random() < 0.02:
                me["cooldown"] = 5.0
            if firing[i] and me["clip"]:
                me["clip"] -= 1
            elif me["clip"] < 20 and dice.random() < 0.1:
                loaded = min(30 - me["clip"], me["reserve"])
                me |= {"clip": me["clip"] + loaded, "reserve": me["reserve"] - loaded}
            elif dice.random() < 0.015:
                me["reserve"] = min(me["reserve"] + 60, 180)
            if me["hp"] == 0:
                me |= fresh | {"x": dice.choice((-200.0, 50.0, 300.0)), "deaths": me["deaths"] + 1}
            elif dice.random() < 0.02:
                me["hp"] = max(me["hp"] - dice.choice((12, 12, 18, 25, 75)), 0)
            yield Event(tick, f"p{i}", values={name: round(value, 4) for name, value in me.items()})


def tower_defence(dice):
    """Many short-lived entities in waves that get tougher, with no ticks."""
    creeps, names = {}, itertools.count()
    for tick in itertools.count():
        wave = 1 + tick // 150
        if tick % 150 < 90 and dice.random() < 0.25:
            hp = dice.choice((40, 60, 150)) * wave
            creeps[f"creep{next(names)}"] = (dice.choice((1.0, 1.5, 2.5)), {"hp": hp, "max_hp": hp, "path": 0.0})
        for name, (speed, creep) in list(creeps.items()):
            creep["path"] += speed * (0.5 if dice.random() < 0.1 else 1)
            if dice.random() < 0.3:
                creep["hp"] = max(creep["hp"] - dice.choice((8, 15, 30)) * wave, 0)
            elif dice.random() < 0.1:
                creep["hp"] = min(creep["hp"] + 10, creep["max_hp"])
            gone = creep["hp"] == 0 or creep["path"] > 60
            yield Event(entity=name, values=dict(creep), despawn=gone)
            if gone:
                del creeps[name]


def crafting(dice):
    """Forty kinds of item, of which an event names two or three."""
    items = [f"item{i}" for i in range(40)]
    design = random.Random(0)
    recipes = [dict(zip(design.sample(items, 3), (-design.randint(1, 4), -1, 1), strict=True)) for _ in range(25)]
    stock = dict.fromkeys(items, 50)
    for tick in itertools.count():
        number = min(int(dice.expovariate(0.15)), 24)
        batch = dice.choice((1, 1, 1, 2, 3, 8))
        cause, changes = f"craft{number}", {item: amount * batch for item, amount in recipes[number].items()}
        if short := [item for item, change in changes.items() if stock[item] + change < 0]:
            cause, changes = "gather", {short[0]: dice.randint(5, 40)}
        stock |= {item: stock[item] + change for item, change in changes.items()}
        yield Event(tick * 30 + dice.randint(0, 29), cause=cause, values={item: stock[item] for item in changes})


GAMES = (racing, platformer, role_playing, idle, cards, survival, shooter, tower_defence, crafting)


def play(game, seed, events=4000):
    return list(itertools.islice(game(random.Random(seed)), events))
