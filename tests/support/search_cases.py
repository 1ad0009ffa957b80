"""Searches and their answers, which Python and the browser must both give."""

import random

CARDS = """\
kind creature
  power: number
  guard: number = 1
  class: optional one of demon, demigod, fire-beast, ghost
  flying: yes or no = no
  habitats: list of one of sea, sky

kind relic
  owner: optional creature
  rank: optional number
  motto: optional text
  rolls: list of number

kind title
  rank: one of low, high

creature sifr "Şifr"
  power: 6
  guard: 6
  class: demon
  flying: yes
  habitats: sea, sky
  number: 12
  ruling: "Counts as zero.", "Never two."
  > Nothing, with wings.

creature weiss "Weiße Dame"
  power: -2
  class: fire-beast
  habitats: sea
  copies: 3
  number: "A12"

creature tock "Tick-Tock or Ørn"
  power: 10
  class: demigod

creature logos "Λόγος"
  power: 0

relic loaf "Yesterday’s Loaf"
  owner: sifr
  rank: 2
  motto: "Take -1: extra supply"
  rolls: 1, 5

relic markup "<img src=x onerror=alert(1)> </script>"
  motto: "Take 1 \\"die\\""
  rolls: 2

title earl "Earl"
  rank: high
"""
ALL = "earl loaf logos markup sifr tock weiss"

FOUND = {
    "": ALL,
    " \t": ALL,
    "sifr": "sifr",
    "ŞİFR": "sifr",
    "s\u0327ıfr": "sifr",
    "ｓｉｆｒ": "sifr",
    "weisse": "weiss",
    "orn": "tock",
    "ΛΟΓΟΣ": "logos",
    "λογοσ": "logos",
    "logos": "logos",
    "yesterdays": "loaf",
    "yesterday's": "loaf",
    '"tick tock"': "tock",
    "“tick tock”": "tock",
    "dame\xa0weisse": "weiss",
    '"dame weisse"': "",
    '"or"': "markup tock",
    "wings": "",
    "any:wings": "sifr",
    "any:sifr": "loaf sifr",
    "!earl": "earl",
    "!ear": "",
    '!"weisse dame"': "weiss",
    "title:ear": "earl",
    "kind:relic": "loaf markup",
    "KIND:Rel": "loaf markup",
    "kind!=creature": "earl loaf markup",
    "power:6": "sifr",
    "power=0": "logos",
    "power>6": "tock",
    "power>=6": "sifr tock",
    "power<0": "weiss",
    "power<=+0": "logos weiss",
    "power>-2": "logos sifr tock",
    "power!=6": "logos tock weiss",
    "-power:6": "earl loaf logos markup tock weiss",
    "power>guard": "tock",
    "power=guard": "sifr",
    "power<99999999999999999999999": "logos sifr tock weiss",
    "guard:1": "logos tock weiss",
    "pow>6": "tock",
    "class:demon": "sifr",
    "class:fire-beast": "weiss",
    'class:"fire beast"': "weiss",
    "class:ghost": "",
    "flying:yes": "sifr",
    "flying:false": "logos tock weiss",
    "habitats:sea": "sifr weiss",
    "habitats:sea habitats:sky": "sifr",
    "habitats!=sky": "weiss",
    "rolls>4": "loaf",
    "rolls!=1": "markup",
    "owner:sif": "loaf",
    "owner=sif": "",
    "rank:2": "loaf",
    "rank>1": "loaf",
    "rank:high": "earl",
    "motto:1": "loaf markup",
    "motto:-1": "loaf",
    'motto:"extra  supply"': "loaf",
    "motto:1:": "loaf",
    'name:"</script>"': "markup",
    'motto:"1 \\"die\\""': "markup",
    'motto:"\\"take"': "",
    'motto:"take\\"': "",
    "name:.*": "",
    "flavor:nothing": "sifr",
    'ruling:"never two"': "sifr",
    "has:ruling": "sifr",
    "kind:creature -has:class": "logos",
    "copies>1": "weiss",
    "number:12": "sifr weiss",
    "number=12": "sifr",
    "number>9": "sifr",
    "earl or sifr": "earl sifr",
    "earl OR kind:creature power>6": "earl tock",
    "(earl or kind:creature) power>6": "tock",
    "kind:creature and not flying:no": "sifr",
    "-(kind:creature or kind:relic)": "earl",
    "--earl": "earl",
    "-" * 1001 + "kind:creature": "earl loaf markup",
    "(" * 30 + "earl" + ")" * 30: "earl",
    "constructor": "",
}

# The part of the query that is blamed, and some of what is said about it.
REFUSED = {
    'earl motto:"take': ('motto:"take', "quotation mark is never closed"),
    "(earl": ("(", "never closed"),
    "earl)": (")", "closes nothing"),
    ")": (")", "closes nothing"),
    "()": ("(", "after it"),
    "earl or": ("or", "after it"),
    "earl and or sifr": ("and", "after it"),
    "or earl": ("or", "before it"),
    "tick - tock": ("-", "with no space"),
    "earl -": ("-", "after it"),
    "power > 6": (">", "needs a field just before it"),
    "power>= 6": ("power>=", "needs a value just after it"),
    "power=>6": ("power=>6", "`=>` is not a comparison"),
    "pwer:1": ("pwer:1", "Did you mean `power`?"),
    "r:1": ("r:1", "Choose from: rank, rolls, ruling."),
    "__proto__:1": ("__proto__:1", "No card has a field called"),
    "has:wings": ("has:wings", "No card has a field called `wings`"),
    "power:lots": ("power:lots", "`lots` is neither"),
    "power>1.5": ("power>1.5", "whole number"),
    "power>class": ("power>class", "`class` is neither"),
    "class>1": ("class>1", "`class` is not a number"),
    "class:deamon": ("class:deamon", "Did you mean `demon`?"),
    "class:dem": ("class:dem", "Choose from: demigod, demon."),
    "flying:maybe": ("flying:maybe", "Choose from: no, yes."),
    "mission:any": ("mission:any", "`mission` is never `any`."),
    "(" * 31 + "earl" + ")" * 31: ("(", "at most 30 deep"),
    "a" * 2001: ("", "at most 2000 characters"),
}


def jumbled(count):
    """Queries, good and bad, from the language's own pieces."""
    fields = "power guard class rank rolls motto name kind has any number flying own r zz"
    values = "6 -2 0 1 guard rolls demon dem sea yes high take Ş ß 😀 $& {0} ' x-y"
    signs = [":", ":", ":", "=", "!=", "<", ">=", "=="]
    loose = [*'()-"! ', "or", "and", "not", "e", "\u0301", "\u2003", "\x85", "İ", "Σ"]
    chance = random.Random(6)

    def piece():
        if chance.random() < 0.4:
            return chance.choice(loose)
        return "".join(map(chance.choice, (fields.split(), signs, values.split())))

    return [
        "".join(piece() + chance.choice(["", " ", " ", " "]) for _ in range(chance.randint(1, 4)))
        for _ in range(count)
    ]
