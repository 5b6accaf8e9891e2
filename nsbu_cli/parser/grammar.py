"""The ways to say each action, besides its command's name. `patterns.py` has the notation.

Of two patterns that fit a line equally well, the earlier wins.
"""

from nsbu_cli.parser.patterns import CHECK, patterns

_ADD = "add|new|create|make|spawn|seat|introduce|bring_in|set_up"
_HERO = "hero|character|player|pc|player_character"
_VILLAIN = "villain|enemy|npc|monster|foe|bad_guy|baddie"
_CALLED = "called|named?"
_ROLL = "roll|make|attempt|try|throw|do|use|roll_for|try_to|attempt_to|need_to_make|need_to_roll"
_ROLL += "|has_to_make|has_to_roll|must_make|must_roll|rolling"
_GET = "get|gain|earn|receive"
_GIVE = "give|award|grant|hand"
_HP = "hp|hit_point|hitpoint|health"
_TEMP = "thp|" + "|".join(f"{a}_{b}" for a in ("temp", "temporary") for b in _HP.split("|"))
_TOKEN = "token|turbo_token|flux_token|turbo|flux"
_INJURY = "injury|wound|level_of_injury|injury_level"
_START = "start|begin|open"
_END = "end|stop|finish|close|wrap|wrap_up|end_of"
_IS = "is|'s"
_OVER = "end|over|is_over|'s_over|done|is_done|is_finished"
_FIGHT = "combat|fight|battle|encounter|initiative|init|turn_order|initiative_order"
_SHOW = "show|show_me|list|view|display|see|check|look_at|print|pull_up"
_ATTACK = "attack|hit|strike|swing_at|go_for|go_after|charge|lunge_at|fight"
_ANY_ATTACK = f"{_ATTACK}|shoot|shoot_at|fire_at|stab|slash|punch|kick"
_AT = "at|on|against|vs|versus"
_SEGMENT = "segment|tick|step|part|slice|section|box"
_UP = "go_up|up|rise|increase|advance|tick|tick_up"
_DOWN = "go_down|down|fall|drop|decrease|tick_down"
_SPEND = "spend|burn|use|pay|chip_in|throw_in|kick_in"
_BLOW_UP = "blow_up|blow_it_up|pop_off|pop-off|pop_it_off|explode"
_BOOST = f"[to pass|succeed|boost|{_BLOW_UP} it|that? roll|die?] [on it|that|this|roll roll?]"
_ACTUALLY = "actually|sorry|wait|no_wait|oops|correction"
_WAS = "make_that|make_it|that_is|it_is|that's|it's|that_should_be|should_be|change_that_to"
_ADV, _DIS = "adv|advantage", "dis|disadv|disadvantage"
_WHO, _WHOM, _ACTOR = "<character>?", "<character>", "<_actor:character>?"
_FOR_WHOM = "[for? <character>]"

PATTERNS = (
    # Rolls.
    *patterns("invoke", f"{_WHO} use|activate|invoke|drink <name:held> ability?"),
    *patterns("roll", f"{_WHO} {_ROLL}? {CHECK}", _name_may_end=True),
    *patterns("invoke", f"{_WHO} cast? <name:held>"),
    *patterns(
        "roll",
        f"{_WHO} <check:attack> attack? {_AT}? <versus>",
        f"{_WHO} cast|use|fire|swing|throw|breathe|shoot <check:attack> attack? {_AT} <versus>",
        f"{_WHO} {_ANY_ATTACK} <versus> with|using <check>",
        f"{_WHO} attack with|using <check>",
        f"{_WHO} {_ATTACK} <versus> <check:usual_attack>",
        f"{_WHO} {_ANY_ATTACK} <versus> <check:strike>",
        f"{_WHO} vs|versus <versus> <check:usual_attack>",
        f"{_WHO} roll vs|versus <versus> <check:usual_attack>",
        f"{_WHO} shove|grapple <versus> <check:usual_shove>",
        f"{_WHO} shoot|shoot_at|fire_at <versus> <check:usual_shot>",
        f"{_WHO} stab|slash <versus> <check:usual_blade>",
        f"{_WHO} punch|kick|headbutt|tackle <versus> <check:usual_punch>",
        f"{_WHOM} vs|versus|against <versus> in|on|with? <check>",
        f"{_WHO} rolled|threw|get <faces> on|for {CHECK}",
    ),
    *patterns("roll", f"{_WHO} take_half on|for? {CHECK}", take_half=True),
    *patterns(
        "roll",
        f"{_WHO} {_ROLL}? concentration check|save?",
        check="con-save",
        effects=["Concentrating"],
        _usual_dc=10,
    ),
    *patterns("dice", f"{_WHO} roll|throw? <expression> [for <character>]", _is_logged=True),
    *patterns("fail", f"{_WHO} choose_to_fail|decide_to_fail|fail_on_purpose {CHECK}"),
    *patterns(
        "ask",
        f"ask|have|tell|call_on {_WHOM} to_roll|to_make|for|roll|make {CHECK}",
        f"ask_for|call_for|call|request {CHECK} [from|for? {_WHOM}]",
        f"{_WHO} give_me {CHECK}",
    ),
    *patterns("ask", f"cancel|nevermind|never_mind call|ask|roll? {_FOR_WHOM}", cancel=True),
    *patterns("ask", f"ask cancel|off {_WHOM}", cancel=True),
    *patterns("answer", f"roll_for {_WHOM}", f"{_WHOM} roll|answer it?", f"{_WHOM} rolled <faces>"),
    *patterns("reveal", f"reveal {_WHO} that|it? last? secret? roll?"),
    # The open roll.
    *patterns("verdict", f"{_WHO} that|it? pass|passed|succeed|succeeded|success", ruling="pass"),
    *patterns("verdict", f"that|it {_IS}? hit|pass|success", ruling="pass"),
    *patterns("verdict", f"{_WHO} that|it? is? fail|failed|failure|miss|missed", ruling="fail"),
    *patterns(
        "amend",
        f"{_ACTUALLY}? {_WAS}|set? dc is|to|should_be? <dc> instead?",
        f"{_ACTUALLY}? {_WAS}|set? difficulty is|to|should_be? <difficulty> instead?",
        f"{_ACTUALLY}? {_WAS} <difficulty:level> instead?",
        f"{_ACTUALLY} <difficulty:level> instead?",
        f"{_ACTUALLY}? {_WHO} {_WAS}|add|has|had|get <bonus:signed> [to|on that|it? roll?]",
        f"{_ACTUALLY} <bonus:signed>",
        f"{_ACTUALLY}? {_WAS} <check> instead?",
        f"{_WHO} add|deal|do|use? sneak_attack|smite|divine_smite|extra damage|for|of? <extra>",
        f"{_WHO} add|deal|do? <extra> extra|more|bonus|sneak_attack|smite damage?",
        f"{_WHO} add|plus? <extra:added> damage|to_damage|to_that_damage",
    ),
    *patterns(
        "amend",
        f"{_ACTUALLY}? {_WAS} with|at? {_ADV}",
        f"{_ACTUALLY} {_WHO} has|had|get|with? {_ADV}",
        f"{_WHO} had {_ADV} [on that|it? roll?]",
        advantage=True,
    ),
    *patterns("amend", f"{_ACTUALLY}? {_WAS} harmless", harmless=True),
    *patterns("correct", f"{_ACTUALLY} no? {_WAS}|i_meant|meant? <now:number> [not <_was:number>]"),
    *patterns("correct", f"{_WAS}|i_meant <now:number> [not <_was:number>]"),
    *patterns("correct", f"{_ACTUALLY} {_WAS}|i_meant meant? for? {_WHOM}"),
    *patterns("again", f"{_WHO} roll|do_it|do_that|same|try|attack? again", "repeat that?"),
    *patterns(
        "undo",
        "oops|whoops undo? that|it?",
        "undo|take_back|scratch that|it? last? roll|one|line|command|action|thing?",
        "take that|it back",
        "undo last? <_times:count> time|step|line|command|roll|thing|action?",
    ),
    *patterns("redo", "redo that|it", "redo <_times:count> time?"),
    # Tokens.
    *patterns(
        "spend",
        f"{_WHO} {_SPEND} <amount:count> more? {_TOKEN}? {_BOOST}",
        f"<friend> {_SPEND} <amount:count> {_TOKEN}? for|on|to_help|to_boost {_WHOM} roll?",
        f"<friend> help {_WHOM} with|by|for? <amount:count> {_TOKEN}?",
        f"{_WHO} {_SPEND} {_TOKEN}",
    ),
    *patterns("spend", f"{_WHO} {_SPEND} enough? {_TOKEN}? to pass|succeed", amount="pass"),
    *patterns("spend", f"{_WHO} {_SPEND} enough? {_TOKEN}? to? {_BLOW_UP}", amount="blow-up"),
    *patterns("spend", f"{_WHO} {_SPEND} {_TOKEN}? to? avoid {_INJURY}", amount="avoid-injury"),
    *patterns("gain", "<giver> help <character> <name:helped>"),
    *patterns("spend", f"<friend> help {_WHOM}"),
    *patterns(
        "award",
        f"{_GIVE} {_WHOM} <amount:count> more? {_TOKEN}? each?",
        f"{_GIVE}|add <amount:count> more? {_TOKEN}? each? to {_WHOM}",
        f"{_GIVE} <amount:count> {_TOKEN}",
        f"{_WHO} each? {_GET} <amount:count> more? {_TOKEN} each?",
    ),
    *patterns(
        "track",
        f"take|remove <amount:down> {_TOKEN} away? from {_WHOM}",
        f"{_WHO} lose <amount:down> {_TOKEN}",
        f"{_WHO} {_TOKEN} <amount:move>",
        f"{_WHOM} <amount:move> {_TOKEN}",
        name="tokens",
    ),
    *patterns(
        "edit",
        f"{_WHO} has|start_with|is_at <tokens:number> {_TOKEN}",
        f"set {_WHO} {_TOKEN} to? <tokens>",
        f"set {_WHOM} to <tokens> {_TOKEN}",
    ),
    # Hit points.
    *patterns(
        "track",
        f"{_WHO} each? take|suffer|lose <amount:loss> {_HP}? each?",
        f"<giver>? deal|do <amount:loss> to {_WHOM}",
        f"<giver>? hit|damage {_WHOM} for <amount:loss>",
        f"damage {_WHOM} <amount:loss>",
        f"<amount:loss> to {_WHOM}",
        f"<giver>? heal {_WHOM} for|by? <amount:gain> {_HP}?",
        f"{_WHO} heal|regain|recover|is_healed for|by? <amount:gain> {_HP}? back?",
        f"{_WHO} drink healing? potion of_healing? for? <amount:gain> {_HP}?",
        f"{_WHO} drop_to|fall_to|go_to|go_down_to|is_down_to|is_at <amount> {_HP}? left?",
        name="hp",
    ),
    *patterns(
        "track",
        f"{_WHO} {_GET}|take|has <amount:gain> {_TEMP}",
        f"<giver>? {_GIVE} {_WHOM} <amount:gain> {_TEMP}",
        name="temp-hp",
    ),
    *patterns("edit", f"set? {_WHO} has? max_hp|maximum_hp|max_hit_point|hp_max is|to|of? <hp>"),
    *patterns("rest", f"{_WHO} spend|use|roll|burn <hit_dice:count> hit_dice|hit_die|hd"),
    *patterns("rest", f"{_WHO} spend|use|roll|burn hit_die", hit_dice=1),
    *patterns("rest", f"{_WHO} take? long_rest|rest|sleep {_FOR_WHOM}"),
    *patterns("rest", f"{_WHO} take? short_rest {_FOR_WHOM}", short=True),
    # Stress and injuries.
    *patterns(
        "track",
        f"{_WHO} take|suffer|{_GET} <amount:up> point|more? of? stress",
        f"give {_WHOM} <amount:up> stress",
        f"give|add <amount:up> stress to {_WHOM}",
        f"{_WHO} lose|clear|remove|relieve|heal|shake_off|drop <amount:down> stress [from {_WHOM}]",
        name="stress",
    ),
    *patterns("track", f"{_WHO} take|suffer|{_GET} stress", name="stress", amount="+1"),
    *patterns(
        "track",
        f"{_WHO} clear|reset all? stress [from|for? {_WHOM}]",
        f"clear|reset {_WHOM} stress",
        name="stress",
        amount="0",
    ),
    *patterns(
        "injure",
        f"{_WHO} take|get|suffer|has another|one|1? <level>? {_INJURY}|hit <consequence:wound>?",
        f"{_WHO} {_IS}|get <level>? injured|hurt|wounded again? <consequence:wound>?",
        f"{_WHO} {_IS} <level>",
        f"{_ACTOR} injure|wound|hurt {_WHOM} <level>? <consequence:wound>?",
        f"{_WHOM} =injure <level>? <consequence:wound>?",
        "=injure <level> <consequence:wound>?",
        f"give {_WHOM} <level>? {_INJURY} <consequence:wound>?",
        f"{_WHOM} <level> {_INJURY} <consequence:wound>?",
    ),
    *patterns("consequence", f"{_WHO} wound_is|injury_is|has_consequence <text>"),
    *patterns(
        "heal",
        f"{_ACTOR} heal|patch_up|treat|bandage {_WHOM} one|1? {_INJURY}|level?",
        f"{_WHO} heal|recover one|1? {_INJURY}|level?",
        f"{_WHO} {_IS} healed|patched_up",
    ),
    *patterns(
        "stabilize",
        f"{_ACTOR} stabilize|stabilise {_WHOM} <consequence:wound>?",
        f"{_WHO} {_IS} stable|stabilized|stabilised <consequence:wound>?",
        f"{_WHO} stabilize|stabilise",
    ),
    # Clocks and counters.
    *patterns(
        "clock",
        f"{_ADD}|{_START} new? clock|countdown called|named|for? <name> with|of? <amount> {_SEGMENT}?",
        f"{_ADD}|{_START} new? <amount:segments> clock|countdown called|named|for? <name>",
        f"{_ADD}|{_START} new? <name:new> clock|countdown with|of? <amount> {_SEGMENT}?",
        f"=clock|countdown <name> with|of? <amount> {_SEGMENT}",
        f"=clock|countdown <amount> {_SEGMENT}? <name:new>",
        f"tick|tick_up|advance|mark <name:clock> clock? by|on? <amount:up> {_SEGMENT}|time?",
        f"add <amount:up> {_SEGMENT}? to <name:clock> clock?",
        f"<name:clock> clock? {_UP} by? <amount:up> {_SEGMENT}?",
        f"<name:clock> clock? {_DOWN} by? <amount:down> {_SEGMENT}?",
        "<name:clock> clock <amount:move>?",
        f"{_SHOW} <name:clock> clock?",
    ),
    *patterns(
        "clock",
        "tick|tick_up|advance|mark <name:clock> clock?",
        f"<name:clock> clock? {_UP}",
        amount="+1",
    ),
    *patterns("clock", "remove|delete|drop|clear <name:clock> clock?", remove=True),
    *patterns("clock", "remove|delete|drop|clear clock <name:clock>", remove=True),
    *patterns("clock", "reset <name:clock> clock?", amount="0"),
    *patterns(
        "track",
        f"<_party:party> find|loot|{_GET} <amount:gain> <name:treasure>",
        "<_party:party> spend|pay|lose <amount:loss> <name:treasure>",
        table=True,
    ),
    *patterns(
        "track",
        f"{_WHO} <name:counter> is|=|to? <amount>",
        f"{_WHO} <name:counter>",
        f"{_WHO} <name:counter> {_UP} by? <amount:up>",
        f"{_WHO} <name:counter> {_DOWN} by? <amount:down>",
        f"{_WHOM} <amount:move> <name:counter>",
        f"{_WHO} each? {_GET}|find <amount:gain> <name:counter> each? back?",
        f"{_GIVE} {_WHOM} <amount:gain> <name:counter> each?",
        f"{_WHO} lose|spend|pay|use <amount:down> <name:counter>",
        f"{_WHO} has|is_at|is_on <amount> <name:counter> left?",
        f"set {_WHO} <name:counter> to|at? <amount>",
        f"set {_WHOM} to <amount> <name:counter>",
        f"{_SHOW} {_WHO} <name:counter>",
        f"<name:counter> for|of? {_WHOM}",
        f"{_WHO} <name:new> <amount:fraction>",
    ),
    # Effects.
    *patterns(
        "invoke",
        f"{_WHO} use|activate|cast <name:power> at|on|for <friend>",
        f"{_WHO} lend|loan <friend> <name:loan> <using> die?",
        f"{_WHO} lend|loan <name:loan> <using> die? to <friend>",
    ),
    *patterns(
        "lose",
        f"{_WHO} {_IS}? no_longer|not|isnt <name> anymore|any_more|any_longer?",
        f"{_WHO} lose|drop|end|stop|shake_off|recover_from being? <name>",
        f"{_WHOM} <name> end|wear_off|is_over",
        f"<name:effect> end|wear_off|is_over on|for {_WHOM}",
        f"remove|clear|end|drop|cure <name:effect> from|on {_WHOM}",
        f"remove|clear|end|cure {_WHOM} of? <name>",
    ),
    *patterns("lose", "<name:effect> end|wear_off|is_over", who="everyone"),
    *patterns("lose", f"{_WHO} stand|get_up|stand_up back? up? from_prone?", name="Prone"),
    *patterns("lose", f"{_WHO} lose|drop|break|end concentration", name="Concentrating"),
    *patterns(
        "gain",
        f"{_WHO} {_IS}|get|take|learn|pick|has|become|go|fall|drop now? <name:effect> action?",
        f"{_WHO} is_knocked|get_knocked|gain_ability|get_ability|gain_condition <name:effect>",
        f"{_WHO} gain <name>",
        f"{_WHOM} <name:condition>",
        f"<giver>? {_GIVE}|make|knock {_WHOM} ability? <name:effect>",
        f"<giver>? {_GIVE}|add|apply <name:effect> to|on {_WHOM}",
        f"<giver>? cast <name:listed> on|at {_WHOM}",
    ),
    *patterns("cast", f"{_WHO} cast|drink <spell:spell> [{_AT} <targets:character>]"),
    *patterns("roll", f"{_WHO} cast|use <check:spell> {_AT} <versus> <their_check>"),
    *patterns(
        "buy",
        f"{_WHO} buy|purchase <name> [for? <cost:count> {_TOKEN}?]",
        f"{_WHO} learn <name:effect> for <cost:count> {_TOKEN}",
        f"{_WHO} {_SPEND} <cost:count> {_TOKEN} to_buy <name>",
        f"{_WHO} buy new? <kind> {_CALLED} <name> [for? <cost:count> {_TOKEN}?]",
        f"{_WHO} shop|store|go_shopping|open_shop|=buy",
    ),
    *patterns("buy", f"{_WHO} learn <name> skill? for <cost:count> {_TOKEN}", kind="skill"),
    # Who is at the table.
    *patterns(
        "new_character",
        f"{_ADD} new? <rules>? {_HERO} {_CALLED} <name>?",
        f"=hero|=pc|=character|=player|=new-character|=new_character {_CALLED} <name>",
        f"{_ADD}? <_count:number>? more|new? <rules>? heroes|=players|=characters|=pcs is? {_CALLED} <name:proper>",
        f"{_ADD} new? [level|lvl <level>] <like:ready> {_HERO}? {_CALLED} <name>",
        f"{_ADD} {_HERO}? {_CALLED} <name:new> as|is? [level|lvl <level>] <like:ready> <level>?",
        "=hero <name:new> as|is? [level|lvl <level>] <like:ready> <level>?",
        f"{_ADD} <name:proper> as {_HERO}|heroes",
        f"<name:proper> join {_HERO}|party|table|game?",
    ),
    *patterns(
        "villain",
        f"{_ADD}|=villain|enemy|monster <name:monsters>",
        "<name:monsters> appear|arrive|enter|show_up|burst_in|join_fight",
        f"{_ADD}|=villain? <count:number> more? {_VILLAIN}|villains? <name:plural>",
        f"{_ADD}|=villain? <count:number> more? {_VILLAIN}|villains {_CALLED} <name:new>",
        f"{_ADD} <like:monster> called|named <name>",
        f"{_ADD} new? <rules>? {_VILLAIN}|boss {_CALLED} <name>",
        f"=enemy|=npc|=monster|=boss|=villain {_CALLED} <name>",
        f"{_ADD}? villains|=enemies {_CALLED} <name:proper>",
        f"{_ADD} <name:proper> as {_VILLAIN}|villains",
    ),
    *patterns("remove", f"<character:villain> {_IS} gone", f"delete|dismiss|get_rid_of {_WHOM}"),
    *patterns(
        "remove",
        f"<character:villain> {_IS} dead|down|out|killed|defeated|knocked_out|taken_out|beaten",
        "<character:villain> died|go_down|drop|surrender",
        f"{_ACTOR} kill|defeat|slay|finish_off|take_out|knock_out <character:villain>",
        defeated=True,
    ),
    *patterns("remove", "<character:villain> flee|escape|run_away|run_off|get_away", fled=True),
    *patterns("away", f"{_WHO} {_IS}|go away|afk", f"{_WHOM} leave|step_away|step_out table?"),
    *patterns(
        "back", f"{_WHO} {_IS}|come back", f"{_WHOM} return|arrive|appear", f"bring_back {_WHOM}"
    ),
    *patterns("use", "switch|change to? <name>"),
    *patterns(
        "game",
        "play|playing|we_are_playing|use|switch to? <rules> rule|game?",
        "set|change|start|new game|rule|system|table to? <rules>",
        "<rules:opening>",
    ),
    # Their sheets.
    *patterns(
        "edit",
        f"rename {_WHOM} to|as <name>",
        f"set|change|make|bump|raise|upgrade {_WHO} <dice>",
        f"{_WHO} has? <dice:sizes>",
        f"{_WHO} level_up_to|is_level|level|reach_level|is_now_level <level>",
        f"{_WHO} resist|is_resistant_to|has_resistance_to <resists> damage?",
        f"{_WHO} is_immune_to <immune> damage?",
        f"{_WHO} is_vulnerable_to <vulnerable> damage?",
    ),
    # Turns, scenes and sessions.
    *patterns(
        "start_turns",
        f"<_party:party>? {_START}|enter|roll|roll_for {_FIGHT}|turn [with|using|on <check>]",
        f"{_FIGHT} {_START}|time? [for? <_party:party>]",
        "set? turn_order|order|initiative_order is|to? <order>",
    ),
    *patterns("end_turns", f"{_END} {_FIGHT}", f"{_FIGHT} {_OVER}"),
    *patterns("next_turn", "next|skip turn|player|up?", f"{_ACTOR} end|end_of|finish|pass turn"),
    *patterns("add_turn", f"add <who> to {_FIGHT}|turn|order", f"<who> join {_FIGHT}"),
    *patterns(
        "end_scene",
        f"{_END} this? scene {_FOR_WHOM}",
        f"scene {_OVER}",
        f"new|next scene {_CALLED} <next_title:text>?",
        "cut_to <next_title:text>",
    ),
    *patterns("scene", f"{_START}|set? =scene called|named|to? <title>"),
    *patterns(
        "end_session",
        f"{_END} this? session|night|game {_FOR_WHOM}",
        f"session {_OVER}",
        "that's wrap|it_for_tonight",
    ),
    *patterns("quit", "exit"),
    *patterns("note", "gm_note|dm_note <text>", _secrecy="all"),
    # Looking things up.
    *patterns("party", f"{_SHOW} party|table|all|everyone|character|heroes|villains|status"),
    *patterns("party", "party? status", "who|list|characters|heroes|villains"),
    *patterns(
        "show",
        f"{_SHOW} {_WHOM} sheet|character_sheet|stat|dice|status?",
        f"{_WHO} sheet|stat|character_sheet|status {_FOR_WHOM}",
    ),
    *patterns("tokens", f"{_SHOW}? {_WHO} token|turbo_token|flux_token count? {_FOR_WHOM}"),
    *patterns("effects", f"{_SHOW}? {_WHOM} ability|effect|condition"),
    *patterns("catalogue", f"{_SHOW}? ability|catalog|catalogue|condition"),
    *patterns("passive", f"{_SHOW} {_WHO} passive <check>"),
    *patterns("clocks", f"{_SHOW} all? clock"),
    *patterns("turns", f"{_SHOW} turn|order|{_FIGHT}", "order|turn|turn_order|initiative_order"),
    *patterns(
        "log", f"{_SHOW} log|history", f"log|{_SHOW}? last? <last> entry|line|roll", "log <last>"
    ),
    *patterns("log", "history"),
    *patterns("recap", "recap this? session|night|tonight", f"{_SHOW}|give_me recap", "summary"),
    *patterns("book", f"{_SHOW}|look_up|stat <name:monster> stat|stat_block?"),
    *patterns("odds", f"{_WHO} odds|chance of|for|on? {_WHO} {_ROLL}|pass|making|passing? {CHECK}"),
    # What nsbu understands and cannot do.
    *patterns(
        "party",
        f"<_actor:character> give|hand|pass <_to:character> <_amount:count> {_TOKEN}",
        f"<_actor:character> give|hand|pass <_amount:count> {_TOKEN} to <_to:character>",
        _refusal="Tokens are not handed over. A friend may pay for a roll where the game allows it.",
    ),
    *patterns(
        "party",
        f"<_actor:character> take {_INJURY}|hit|blow|damage for|instead_of <_to:character>",
        _refusal="Harm is not handed over. Undo it, and then give it to the one who takes it.",
    ),
    *patterns("party", f"{_ACTOR} level_up", _refusal="Say the new level, as in: level 5"),
    *patterns(
        "party",
        "new|another|start_new|start_another table|campaign",
        _refusal="A table is a folder. For another, quit, and give nsbu play --dir a new name.",
    ),
    # Narration is tried last, since it costs most.
    *patterns("roll", f"{_WHOM} <note:quoted> {CHECK}"),
    *patterns("roll", f"{_WHOM} <note:story> with|using|on? {CHECK}", _needs_dc=True),
    *patterns("roll", f"{_WHOM} <note:story> =roll|=rolls|=rolling {CHECK}"),
    *patterns("roll", f"<note:prelude> {_WHOM} {_ROLL}? {CHECK}", _needs_dc=True),
    *patterns("use", "<name:whole>"),
)

# These follow any action that takes all their values, in any order.
OPTIONS = (
    *patterns("", "dc is|of? <dc>", "against|vs|versus|at|target|need|to_beat dc? <dc:number>"),
    *patterns("", "<dc:number>", "<dcs:range>", "at|on? <difficulty:level> difficulty?"),
    *patterns("", f"with|at|has? {_ADV}", advantage=True),
    *patterns("", f"with|at|has? {_DIS}", disadvantage=True),
    *patterns("", f"no|without {_ADV}|{_DIS}", advantage=False),
    *patterns(
        "", "half|take_half|taking_half|prepared|prepared_action", take_half=True, _no_note=True
    ),
    *patterns("", "half|half_damage", halved=True),
    *patterns(
        "", "half_on_save|half_on_success|half_on_pass|for_half|save_for_half", no_half=False
    ),
    *patterns("", "with|and? <bonus:signed> bonus|to_hit?", "with|using|use|and? <effects>"),
    *patterns("", "with|and? sneak_attack|smite|divine_smite|extra damage|for|of? <extra>"),
    *patterns(
        "", "with|and|plus|add? <extra:added> extra|more|bonus|sneak_attack|smite|damage damage?"
    ),
    *patterns(
        "", "[or take?] for? <damage:dice_sum> damage|dmg?", "or take <damage>", "dmg <damage>"
    ),
    *patterns(
        "", "vs|versus|against|at <versus> [with? <their_check>]", "vs|against <their_check>"
    ),
    *patterns("", "vs|versus|against <versus>? passive <their_check>", passive=True),
    *patterns("", "he|she|they|and|dice? rolled|threw|came_up|landed_on|get <faces>"),
    *patterns("", "all|for_all", who="heroes", _no_note=True),
    *patterns("", "hide_dc|hidden_dc|secret_dc|dc_hidden", hide_dc=True),
    *patterns("", "for <rounds:duration>", "<rounds:duration>", "in <on>"),
    *patterns("", "until|for end_of|rest_of? this|next? <until> end?"),
    *patterns("", "with|and|has? <dice>", "<count:times>", "in|playing|game? <rules>"),
    *patterns(
        "", f"with|and|has? <tokens:number> {_TOKEN} each?", f"costing|cost <cost> {_TOKEN}?"
    ),
    *patterns("", f"with|and|has? <hp:number> {_HP} each?", f"with|and? {_HP} of? <hp>"),
    *patterns("", "with|and? <ac:number> ac", "with|and? ac|armor_class|armour_class of? <ac>"),
    *patterns("", "at? level|lvl <level>", "as <like:ready>", "as <kind>", "by <giver>"),
    *patterns("", "resist|resistant_to|resistance_to <resists>", "immune_to <immune>"),
    *patterns("", "vulnerable_to <vulnerable>", "<note:quoted>"),
    *patterns("", "<note:after_dc>", "<reason:reason>"),
)

# A question never changes anything, so these look only for the words that tell what it is about.
QUESTIONS = (
    *patterns("odds", f"... odds|chance|likely ... {_WHO} ... {CHECK}"),
    *patterns("passive", f"... {_WHO} passive <check> ..."),
    *patterns("spend", "... pass|succeed|blow_up|pop_off"),
    *patterns("ask", "... waiting|left_to_roll ..."),
    *patterns("turns", "... turn|up|next|order|initiative|round ..."),
    *patterns("catalogue", "what do|is|'s <named:effect> do|mean?"),
    *patterns("rules", "... work|mean|rule ...", "what do ... do"),
    *patterns("tokens", f"... {_TOKEN} ... {_WHOM} ...", f"... {_WHO} {_TOKEN} ..."),
    *patterns(
        "track", f"... <name:counter> ... {_WHOM} ...", f"... {_WHOM} ... <name:counter> ..."
    ),
    *patterns("track", "... <name:counter> ..."),
    *patterns("clocks", "... clock ..."),
    *patterns("effects", f"... ability|effect|condition ... {_WHOM} ..."),
    *patterns("log", "... last <last> ..."),
    *patterns("log", "... happened|rolled ...", last=10),
    *patterns("catalogue", "... ability|buy|shop ..."),
    *patterns("party", "who ...", "... everyone|everybody|anyone|party ..."),
    *patterns("show", f"... {_WHOM} ..."),
    *patterns("scene", "... scene ..."),
    *patterns("rules", "..."),
)
