# title: The Ferry
// An invented story that uses most of ink.
CONST FARE = 2
VAR coins = 3
VAR name = "Tom"
VAR wet = false
VAR home = -> shore
-> quay

=== quay ===
The tide is {&low|high}. {quay > 1: Again, }{greet(name)} <>
- (ask) you say.
<- gossip("gulls", -> ask)
* (buy) {coins >= FARE} "A ticket[."], please."
  ~ pay(coins, FARE)
  * * [Count it] You have {coins} left.
  * * [Trust him]
  - - He {~nods|grunts}.
+ {not buy} [Wait] -> nap(1) -> ask
* -> deck
- -> deck

= deck
{ coins:
- 0: You are penniless.
- 1:
  ~ wet = RANDOM(1, 6) > 3
- else: {stopping:
  - It rains.
  - It pours.
  }
}
{TURNS_SINCE(-> ask) > 0 && wet: -> END | -> home}

=== gossip(topic, -> back) ===
* [Ask about {topic}] They steal. /* So he says. */ -> back

=== nap(hours) ===
~ temp left = hours
- (doze) You doze.
+ {left > 0} [Sleep on]
  ~ left--
  -> doze
+ [Wake] ->->

=== shore
Land.
-> DONE

=== function greet(who)
~ return "Hello, " + who

=== function pay(ref purse, price)
~ purse = MAX(purse - price, 0)
