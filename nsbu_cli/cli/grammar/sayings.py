"""Things as people say them at a table, each with the command that it means.

A saying is a verb, and then parts that may come in any order:

    take|suffer    one of these words, in any of its forms; an underscore joins a phrase
    <damage>       a slot, which takes only its own kind of word
    <name>         words up to the next part; <text> and <rest> go to the end of the line
    for?  to*      at most once; any number of times

A name in front is who it is for, unless the saying starts with <self>, who only acts. With <foe> it
must be a villain's, and with <group> a group's or none. In a meaning, `<who>:` is who it is for,
`<n=1>` has a default, and one that starts with ! is a refusal.
"""

FILLERS = "a an the his her their my our its"
FILLERS += " please now ok okay alright lets just then also actually so sorry"
ENDS_IN_IE = "zombie pixie faerie genie hippie rookie bookie baddie"
IRREGULAR = {"are": "is", "have": "has", "took": "take", "got": "get", "spent": "spend"}
IRREGULAR |= {
    "lost": "lose",
    "bought": "buy",
    "episode": "session",
    "dices": "dice",
    "dies": "died",
}
USUAL_COUNTERS = ("hp", "temp-hp", "ac", "gold", "gp", "xp", "stress")

_ADD = "add|new|create|make|spawn|seat|introduce|bring_in|set_up"
_HERO = "hero|heroes|character|player|pc|player_character"
_VILLAIN = "villain|enemy|npc|monster|boss|foe|bad_guy|baddie"
_CALLED = "called|named"
_ROLL = "roll|make|attempt|try|throw|do|try_to|attempt_to"
_GET = "get|gain|earn|receive"
_HP = "hp|hit_point|hitpoint|health"
_TOKEN = "token|turbo_token|flux_token|turbo"
_INJURY = "injury|wound|level_of_injury|injury_level"
_START = "start|begin|enter|open"
_END = "end|stop|finish|close|wrap|wrap_up|end_of"
_OVER = "end|over|is_over|done|is_done"
_FIGHT = "combat|fight|battle|encounter|initiative|init|turn_order|initiative_order"
_SHOW = "show|show_me|list|view|display|see|check|look_at|what_is|what's|print|pull_up"
_ATTACK = "attack|hit|shoot|shoot_at|stab|strike|swing_at|fire_at|slash|bite"
_SEGMENT = "segment|tick|step|part|slice|section|box"
_UP = "go_up|up|rise|increase|advance|tick|tick_up"
_DOWN = "go_down|down|fall|drop|decrease|tick_down"
_DEAD = "dead|down|out|killed|defeated|knocked_out|taken_out"
_GOAL = "pass|succeed|blow_up|blow_it_up|pop_off|explode"
_UNTIL = "until|for? end_of|rest_of? this? <span>? end?"
_TEMP = "|".join(f"{lead}_{word}" for lead in ("temp", "temporary") for word in _HP.split("|"))
_CAST = "cast|use|fire|swing|throw|breathe"
_TO_ROLL = "to_roll|to_make|for|roll|make"

SAYINGS = (
    # Who is at the table.
    (
        f"{_ADD} new? {_HERO}? {_CALLED}? <name> <ready> level|lvl? <n>? as|is?",
        "new-character <name> --like <ready> --level <n>",
    ),
    (f"{_ADD} new? <game>? {_HERO} {_CALLED}? <rest>?", "new-character <rest> --rules <game>"),
    (f"{_ADD} new? <game>? {_VILLAIN} {_CALLED}? <rest>", "villain <rest> --rules <game>"),
    (f"{_ADD} new? <ready> {_HERO}? {_CALLED}? <rest>", "new-character <rest> --like <ready>"),
    (f"{_ADD}|villain <n> more? {_VILLAIN}? <kind> <rest>?", "villain <kind> <rest> --count <n>"),
    (f"{_ADD} <n> more? {_VILLAIN} {_CALLED}? <rest>", "villain <rest> --count <n>"),
    (f"{_ADD} <monster> {_CALLED} <rest>", "villain <rest> --like <monster>"),
    ("add|spawn <n>? more? <seated>", "villain <seated> --count <n=1>"),
    (f"{_ADD} <n>? more? <monster>", "villain <monster> --count <n>"),
    (f"<n> {_VILLAIN} {_CALLED}? <rest>", "villain <rest> --count <n>"),
    (f"villain|enemy|npc|monster {_CALLED}? <rest>", "villain <rest>"),
    (f"new-character|hero|pc {_CALLED}? <rest>", "new-character <rest>"),
    ("<foe> is gone", "remove"),
    (f"<foe> is {_DEAD}", "remove --defeated"),
    ("<self>? kill|defeat|slay|finish_off <foes>", "<foes>: remove --defeated"),
    ("<foe> died|go_down|drop|surrender", "remove --defeated"),
    ("<foe> flee|escape|run_away|get_away", "remove --fled"),
    ("is|go away|afk", "away"),
    ("leave|step_away|step_out table?", "away"),
    ("is|come back", "back"),
    ("return|arrive", "back"),
    ("switch|change to? <who>", "use <who>"),
    ("rename <who> to|as <text>", "<who>: edit --name <text>"),
    ("play|playing|we're_playing|we_are_playing|use|switch <game> to? rule|game?", "game <game>"),
    ("<opening>", "game <opening>"),
    ("set|change|start|new game|rule|system|table <game> to?", "game <game>"),
    (
        "new|another|start_new|start_another table|campaign",
        "! A table is a folder. For another, quit, and give nsbu play --dir a new name.",
    ),
    # Their sheets.
    (
        "set|change|make|bump|raise|upgrade <who>? <check> <die> to? die?",
        "<who>: edit --die <check>=<die>",
    ),
    ("<check> <die> is|to|go_to|go_up_to|become|= die?", "edit --die <check>=<die>"),
    ("has <die> <check> in|for|at?", "edit --die <check>=<die>"),
    (f"has|start_with|is_at <n> {_TOKEN}", "edit --tokens <n>"),
    (f"set <who>? {_TOKEN} to? <n>", "<who>: edit --tokens <n>"),
    ("level_up_to|is_level|level|reach_level <n>", "edit --level <n>"),
    ("resist|is_resistant_to|has_resistance_to <rest>", "edit --resists <rest>"),
    ("is_immune_to <rest>", "edit --immune <rest>"),
    ("is_vulnerable_to <rest>", "edit --vulnerable <rest>"),
    ("level_up", "! Say the new level: level 5"),
    # Rolls.
    ("secret|gm|private note <text>", "note <text> --secret"),
    (f"secret|secretly {_ROLL}? <check> for <who> <rest>?", "<who>: roll <check> <rest> --secret"),
    (f"secret|secretly {_ROLL}? <rest>", "roll <rest> --secret"),
    ("roll <check> for <who> <rest>?", "<who>: roll <check> <rest>"),
    ("roll_for <who>", "<who>: answer"),
    ("<self> roll it?", "<self>: answer"),
    ("take_half on|for? <check> <rest>?", "roll <check> half <rest>"),
    (f"{_ATTACK} <who> with|using <check> <rest>?", "roll <check> vs <who> <rest>"),
    (f"{_CAST} <check> at|on|against|vs <who> <rest>?", "roll <check> vs <who> <rest>"),
    ("cast|use <power> at|on|for <who>", "invoke <power> --for <who>"),
    ("cast|drink <power>", "invoke <power>"),
    (
        "<self> cast <effect> on <who> for? <rounds>?",
        "<who>: gain <effect> --rounds <rounds> --from <self>",
    ),
    (
        "cast <name> at|on|against|vs <who> <theirs> dc? <dc> for? <damage>?",
        "roll <name> vs <who> <theirs> <dc> --damage <damage>",
    ),
    (
        "multiattack|multi_attack vs|on|at|against? <who> <rest>?",
        "roll multiattack vs <who> <rest>",
    ),
    ("<extra>", "amend --extra <extra>"),
    ("add|deal|do|use <extra>", "amend --extra <extra>"),
    ("add <damage> to_damage|to_hit_damage|to_that_damage", "amend --extra <damage>"),
    (
        "concentration|roll_concentration|make_concentration check|save? dc? <n>?",
        "roll con save <n=10> with Concentrating",
    ),
    ("attack <who> <rest>?", "roll vs <who> <rest>"),
    ("<foe> swing_at|strike|go_for|go_after|charge|lunge_at <who>", "roll <armed> <who>"),
    ("<self> shoot|shoot_at|fire_at <who>", "<self>: roll <bow> vs <who>"),
    ("<self> <action> at|on <who> <rest>?", "<self>: roll <action> vs <who> <rest>"),
    ("<self> <action> <who>", "<self>: roll <action> vs <who>"),
    ("choose_to_fail|decide_to_fail|fail_on_purpose <rest>", "fail <rest>"),
    (f"ask|have|tell <who> {_TO_ROLL} <rest>", "<who>: ask <rest>"),
    ("ask cancel|off <who>", "<who>: ask --cancel"),
    ("call_for|call <rest>", "ask <rest>"),
    ("ask_for|give_me <check> <rest>?", "ask <check> <rest>"),
    ("cancel|nevermind|never_mind call? <who>?", "<who>: ask --cancel"),
    ("who is|am? we|i? still? waiting for|on?", "ask"),
    ("pass|passed|succeed|succeeded|success|hit|that_hit|that_pass|make_it", "verdict pass"),
    ("failed|failure|miss|that_miss|that_fail", "verdict fail"),
    ("<self> fail", "<self>: verdict fail"),
    ("oops|whoops undo? that|it?", "undo"),
    ("undo|take_back|scratch that|it? last? roll|one|line|command|action|thing?", "undo"),
    ("redo that|it?", "redo"),
    ("reveal <who>? that|it? last? secret? roll?", "<who>: reveal"),
    # Tokens.
    (f"<self> help <who> with|by? <n> {_TOKEN}?", "<who>: spend-tokens <n> --from <self>"),
    (
        f"<self> spend|pay|burn|chip_in|throw_in|kick_in <n> {_TOKEN}? for|on|to_help <who> roll?",
        "<who>: spend-tokens <n> --from <self>",
    ),
    (f"spend|burn|use <n> {_TOKEN}? to {_GOAL} it|that? roll?", "spend-tokens <n>"),
    ("<self> help <who>", "<who>: gain <helped> --from <self>"),
    ("<self> help <who>", "<who>: spend-tokens --from <self>"),
    (f"take|remove <n> {_TOKEN} from <who> away?", "<who>: track tokens -<n>"),
    (f"spend|burn|use|pay {_TOKEN}? enough? to_pass|to_succeed", "spend-tokens pass"),
    (
        f"spend|burn|use {_TOKEN}? enough? to? blow_up|blow_it_up|pop_off|explode",
        "spend-tokens blow-up",
    ),
    (f"spend|burn|use|pay {_TOKEN}? to? avoid {_INJURY}", "spend-tokens avoid-injury"),
    (f"spend|burn|pay <n> more? {_TOKEN}? to_boost|boost? on? it|that? roll?", "spend-tokens <n>"),
    (f"use <n> {_TOKEN}", "spend-tokens <n>"),
    (f"{_GET} <n> more? {_TOKEN} each?", "award <n>"),
    (f"give|award|grant|hand <n> {_TOKEN} <who>? to? each?", "<who>: award <n>"),
    ("give|grant <who> <n> to?", "<who>: award <n>"),
    (f"<self> give|hand|pass <n> {_TOKEN} <who>? to?", "! Tokens are not handed over."),
    (f"lose <n> {_TOKEN}", "track tokens -<n>"),
    (f"{_TOKEN} <move>", "track tokens <move>"),
    # Harm.
    (f"take|suffer|{_GET} <n>? point|more? of? stress", "track stress +<n=1>"),
    (f"add <n> {_TOKEN} to <who>", "<who>: award <n>"),
    ("give|add <n>? stress <who> to?", "<who>: track stress +<n=1>"),
    (
        "lose|clear|remove|relieve|shake_off|drop <n> stress <who>? from?",
        "<who>: track stress -<n>",
    ),
    ("clear|reset stress <who>? all? from|for?", "<who>: track stress 0"),
    (f"{_GET}|take|has <amount> {_TEMP}|thp", "track temp-hp +<amount>"),
    (f"<self>? give|grant <who> <amount> {_TEMP}|thp to?", "<who>: track temp-hp +<amount>"),
    ("<self> spend|use|roll|burn <n>? hit_dice|hit_die|hd", "<self>: rest --hit-dice <n=1>"),
    (f"take|suffer|lose <damage> {_HP}?", "track hp -<damage>"),
    ("<self>? deal|do <damage> to <who>", "<who>: track hp -<damage> --from <self>"),
    ("<self>? hit|damage <who> for <damage>", "<who>: track hp -<damage> --from <self>"),
    (f"<self>? heal <who> for|by? <amount> {_HP}?", "<who>: track hp +<amount> --from <self>"),
    (f"heal|regain|recover for|by? <amount> {_HP}? back?", "track hp +<amount>"),
    (f"drink healing? potion of_healing? for? <amount> {_HP}?", "track hp +<amount>"),
    (f"<self> heal|patch_up|treat <who> {_INJURY}?", "<who>: heal"),
    ("<self> stabilize|stabilise <who>", "<who>: stabilize"),
    (f"heal|recover <n>? {_INJURY}|level", "heal"),
    (
        f"take {_INJURY}|hit|blow|damage for|instead_of <who> <level>?",
        "! Harm is not handed over. Undo it, and then give it to the one who takes it.",
    ),
    (
        f"take|get|suffer <level>? {_INJURY}|hit <text>?",
        "injure --level <level> --consequence <text>",
    ),
    ("is|get <level>? injured|hurt|wounded again?", "injure --level <level>"),
    ("is <level>", "injure --level <level>"),
    (
        f"give <who> <level>? {_INJURY} <text>?",
        "<who>: injure --level <level> --consequence <text>",
    ),
    ("wound_is|injury_is <text>", "consequence <text>"),
    ("is healed", "heal"),
    ("is stable|stabilized|stabilised <text>?", "stabilize <text>"),
    ("stabilise <who>?", "<who>: stabilize"),
    ("long_rest|sleep <who>? for?", "<who>: rest"),
    ("take long_rest|rest", "rest"),
    ("short_rest|take_short_rest <who>? for?", "<who>: rest --short"),
    # Counters and clocks.
    (
        f"{_ADD}|{_START} new? clock|countdown {_CALLED}? with|of? <n> {_SEGMENT}? <name>",
        "clock <name> <n>",
    ),
    (
        f"{_ADD}|{_START} <segments> clock|countdown {_CALLED}|for? <name>",
        "clock <name> <segments>",
    ),
    (f"clock with? <n> {_SEGMENT} <name>", "clock <name> <n>"),
    (f"tick|tick_up|advance|mark <clock> clock? by|on? <n>? {_SEGMENT}?", "track <clock> +<n=1>"),
    (f"<clock> clock? {_UP} by? <n>? {_SEGMENT}?", "track <clock> +<n=1>"),
    (f"add <n> {_SEGMENT}? to <clock> clock?", "track <clock> +<n>"),
    ("<clock> clock <move>", "track <clock> <move>"),
    ("remove|delete|drop <clock> clock?", "track <clock> --remove"),
    ("reset <clock> clock?", "track <clock> 0"),
    (f"<counter> {_UP} by? <n>", "track <counter> +<n>"),
    (f"<counter> clock? {_DOWN} by? <n>", "track <counter> -<n>"),
    (f"{_GET}|find <amount> <counter>", "track <counter> +<amount>"),
    ("lose|spend|pay <amount> <counter>", "track <counter> -<amount>"),
    (f"has|is_at|is_on <amount> {_HP} left?", "track hp <amount>"),
    (f"drop_to|fall_to|go_to|go_down_to|is_down_to <amount> {_HP}?", "track hp <amount>"),
    ("has <amount> <counter> of?", "track <counter> <amount>"),
    ("set <who>? <counter> to? <amount>", "<who>: track <counter> <amount>"),
    ("<counter> is|= <amount>", "track <counter> <amount>"),
    # Effects.
    ("is no_longer|not <held> anymore?", "lose <held>"),
    ("<self> <held> end|wear_off|is_over", "<self>: lose <held>"),
    ("<held> end|wear_off|is_over on|for <who>", "<who>: lose <held>"),
    ("<held> end|wear_off|is_over", "lose <held> --who everyone"),
    ("remove|clear|end|drop <held> from|on? <who>", "<who>: lose <held>"),
    (
        f"is|get|take|learn|pick|has ability|condition? <effect> on|in? <check>? {_UNTIL}",
        "gain <effect> --on <check> --until <span>",
    ),
    ("gain ability|condition <effect> on|in? <check>?", "gain <effect> --on <check>"),
    ("give|grant <who> ability? <effect> to? on|in? <check>?", "<who>: gain <effect> --on <check>"),
    ("<self> is_knocked|get_knocked|fall|drop|go|become <effect>", "<self>: gain <effect>"),
    ("<self> <doing>", "<self>: gain <doing>"),
    ("<self> stand|get_up|stand_up back? up? from_prone?", "<self>: lose <prone>"),
    ("use|activate <held> ability?", "invoke <held>"),
    ("use|activate <held> on|for <who>", "invoke <held> --for <who>"),
    (
        "<self> lend|loan <who> <check> die? to?",
        "<self>: invoke <loan> --for <who> --using <check>",
    ),
    (f"learn <effect> for <n> {_TOKEN}", "buy <effect> --cost <n>"),
    (f"learn <name> for <n> {_TOKEN} skill?", "buy <name> --kind skill --cost <n>"),
    ("buy new_skill|skill <name> for? <n> token?", "buy <name> --kind skill --cost <n>"),
    ("buy new_tool|tool <rest>", "buy <rest> --kind tool"),
    ("buy new_ability|ability <rest>", "buy <rest> --kind ability"),
    ("shop|store|go_shopping|open_shop", "buy"),
    # Turns, scenes and sessions.
    (f"<group> {_START}|roll|roll_for {_FIGHT}", "turns start"),
    (f"<group> {_FIGHT} {_START}?", "turns start"),
    (f"{_END} {_FIGHT}", "turns end"),
    (f"{_FIGHT} {_OVER}", "turns end"),
    ("whose_turn|whose_go is_it?", "turns"),
    ("who is? up|next", "turns"),
    ("<self>? skip turn?", "next"),
    ("<self>? end|end_of|finish turn", "next"),
    (f"add <who> to {_FIGHT}|turn|order", "turns add <who>"),
    (f"{_END} this? scene <who>? for?", "<who>: end-scene"),
    ("new|next scene", "end-scene"),
    (f"scene {_OVER}", "end-scene"),
    (f"new|next scene {_CALLED}? <text>", "end-scene --next <text>"),
    (f"{_START}|set scene {_CALLED}? <text>", "scene <text>"),
    (f"{_END} this? session|night <who>? for?", "<who>: end-session"),
    (f"session {_OVER}", "end-session"),
    # Looking things up.
    (f"{_SHOW} party|table|all|everyone|character|heroes|status", "party"),
    ("status|who|list|character|heroes", "party"),
    (f"{_SHOW} <who> sheet|character_sheet|stat|dice|status?", "show <who>"),
    ("sheet|stat|character_sheet|status <who>? for?", "<who>: show"),
    (f"{_SHOW} {_TOKEN} <who>? count?", "<who>: tokens"),
    (f"how_many {_TOKEN} does|do? <who> has left?", "<who>: tokens"),
    ("how_many|how_much <counter> does|do? <who> has left?", "<who>: track <counter>"),
    (
        "how_many|how_much does|do? <name> <who> has left?",
        "! That sheet counts no such thing. To start a count, type: track slots 4/4",
    ),
    (f"{_SHOW} <who> <counter>", "<who>: track <counter>"),
    (f"{_SHOW} <who> ability|effect|condition", "<who>: effects"),
    (f"{_SHOW} clock all?", "clocks"),
    (f"{_SHOW} turn|order|{_FIGHT}", "turns"),
    ("order|turn|turn_order", "turns"),
    (f"{_SHOW} log|history", "log"),
    ("history", "log"),
    ("recap this? session|night|tonight", "recap"),
    (f"{_SHOW}|give_me recap", "recap"),
    (f"log|last|{_SHOW} last? <n> entry|line?", "log --last <n>"),
    ("turn_order|order|initiative_order is? <rest>", "turns start --order <rest>"),
    (f"{_SHOW} ability|catalog|catalogue", "effects catalogue"),
    ("what_does|what_do|what_is|what's <effect> do|mean?", "effects catalogue --named <effect>"),
    ("<self> ability|condition", "<self>: effects"),
    ("ability|catalog|catalogue", "effects catalogue"),
    ("chance|what_are_odds|what_are_chance of|for|on? <rest>", "odds <rest>"),
    (f"{_ROLL} <rest>", "roll <rest>"),
)

# These are never obeyed, and only offered.
_ARRIVES = "join|arrive|enter|appear|show_up|burst_in"
_TERMS = "<term>* dc|difficulty? roll|check|make* with|at|against|on|for|to*"
_VERSUS = "vs|versus|against"
GUESSES = (
    (f"ask|call|need <who> <check> {_TERMS}", "<who>: ask <check> <term>"),
    (f"odds|chance|likely <check> {_TERMS}", "odds <check> <term>"),
    (f"<check> <other> {_VERSUS}|contest? {_TERMS}", "roll <check> <term> vs <other>"),
    (
        f"<check> <other> <theirs> <deed>? {_VERSUS}? {_TERMS}",
        "roll <check> <term> vs <other> <theirs>",
    ),
    (f"<check> {_TERMS}", "roll <check> <term>"),
    (f"<check> <dc> <damage> {_TERMS}", "roll <check> <dc> <term> --damage <damage>"),
    (f"<deed> {_TERMS}", "roll <deed> <term>"),
    ("<deed> <other> <check>", "roll <deed> vs <other> <check>"),
    (f"<deed> <other> {_TERMS}", "roll <deed> <term> vs <other>"),
    (f"{_ATTACK}|fight|charge <other> {_TERMS}", "roll <strike> <term> vs <other>"),
    (f"<power> <other> <check>? {_TERMS}", "roll <strike> <term> vs <other> with <power>"),
    (f"<check> <other> <extra> {_TERMS}", "roll <check> <term> vs <other> --extra <extra>"),
    ("<damage> damage|extra|more", "amend --extra <damage>"),
    ("cast <name> <who>? at|on? <move> <damage>", "edit --attack <name>=<move>,<damage>"),
    ("<self> cast <name> at|on <who> <damage> for?", "<who>: track hp -<damage>"),
    ("<self> cast <name> at|on <who> <amount> for?", "<who>: track hp +<amount>"),
    ("concentration|concentrate con? save? keep? <n>?", "roll con save <n=10> with Concentrating"),
    ("concentration|concentrate con? save? keep? <n>?", "roll con save <n=10>"),
    ("<edge> <check>?", "amend <edge>"),
    ("<move>", "amend <move>"),
    ("dc|difficulty <n>", "amend --dc <n>"),
    ("<difficulty> dc|difficulty?", "amend --difficulty <difficulty>"),
    ("help|assist|aid <other>", "<other>: amend --adv"),
    ("undo|oops|mistake|revert|take_back|wrong|meant|supposed", "undo"),
    ("reveal", "reveal"),
    # Tokens.
    ("take|cost|need|option pass|succeed it? would? to?", "spend-tokens"),
    ("blow_up|blow_it_up|pop_off|explode", "spend-tokens blow-up"),
    ("<self> help|assist|aid <who>", "<who>: spend-tokens --from <self>"),
    (f"<self> <who> <n> {_TOKEN}", "<who>: spend-tokens <n> --from <self>"),
    (f"spend|burn|use|need|cost {_TOKEN}? pass?", "spend-tokens"),
    (f"{_GET}|deserve {_TOKEN} <n>?", "award <n=1>"),
    (f"give|award|grant <who> {_TOKEN} <n>?", "<who>: award <n=1>"),
    # Effects and harm.
    ("<effect> <check>?", "gain <effect> --on <check>"),
    ("<listing> give|grant|gain|get|has? ability?", "gain <listing>"),
    ("<effect> turn end|start? next? until? of? is?", "gain <effect> --rounds 1"),
    ("<held>", "invoke <held>"),
    ("<self> take hit|blow for <who>", "<self>: invoke <loans> --for <who> --using tough"),
    ("<self> for|lend <who> <check> die?", "<self>: invoke <loans> --for <who> --using <check>"),
    (f"is|get|become <state> {_UNTIL}", "gain <state> --until <span>"),
    ("buy <name> tool <n>?", "buy <name> --kind tool --cost <n>"),
    ("<damage> damage|dmg|hurt|hit|take", "track hp -<damage>"),
    (f"{_INJURY}|injured|hurt|wounded|shot|hit <level>?", "injure --level <level>"),
    ("<level>", "injure --level <level>"),
    ("heal|healed|patch|recover|treat|bandage <other>?", "<other>: heal"),
    ("<wound> fine|heal|healed|gone|better|remove|clear|mend", "consequence <wound> --remove"),
    ("down|drop|unconscious|knocked_out is|go?", "track hp 0"),
    ("<counter> <n>", "track <counter> -<n>"),
    ("<counter> <n>", "track <counter> +<n>"),
    ("<clock> <n>?", "track <clock> +<n=1>"),
    # The table.
    (f"kill|defeat|{_DEAD}", "remove --defeated"),
    ("delete|rid", "remove"),
    ("out|leave|flee|escape", "away"),
    ("clock|countdown <n> <name>", "clock <name> <n>"),
    (f"<n> <kind> {_ARRIVES}?", "villain <kind> --count <n>"),
    (f"<monsters> {_ARRIVES}|{_ADD}|attack?", "villain <monsters>"),
    ("<monster> <counter>? stat|what|what's|look_up?", "book <monster>"),
    (
        f"<ready> <each> {_ADD}|is|as|play? {_HERO}? level|lvl? <n>?",
        "new-character <each> --like <ready> --level <n>",
    ),
    (f"<name> {_ARRIVES}", "new-character <name>"),
    (f"<name> {_ARRIVES}", "villain <name>"),
    (f"{_ADD}|{_HERO} <n>? more? {_HERO}? <game>? <each>", "new-character <each> --rules <game>"),
    (f"{_ADD}|{_VILLAIN} <n>? more? {_VILLAIN}? <each>", "villain <each>"),
    ("add|spawn|seat|introduce <name>", "villain <name>"),
    ("<sizes>", "edit <sizes>"),
    ("<check> <die>", "edit --die <check>=<die>"),
    ("bump|raise|upgrade|grow|step|increase|go_up <grown> up? die?", "edit --die <grown>"),
    ("mastery <check> <n>?", "edit --mastery <check>=<n=1>"),
    ("<game>", "game <game>"),
    ("turn|next", "next"),
    (f"<group> {_FIGHT}", "turns start"),
    ("session|wrap|tonight|night it|done|that's|good|call* for?", "end-session"),
    # Looking things up.
    ("<counter> clock?", "track <counter>"),
    (_TOKEN, "tokens"),
    ("ability|catalog|catalogue|shop", "effects catalogue"),
    ("<effect>", "effects catalogue --named <effect>"),
    ("last|recent|history|log|happened <n>? roll?", "log --last <n=10>"),
    ("recap|summary|summarize|summarise", "recap"),
    (f"who|everyone|party hurt|injured|{_INJURY}|left|standing?", "party"),
    ("rule|work|mean", "rules"),
    ("<level>", "rules"),
    ("sheet|stat|dice|die|how|show", "show"),
)

# The verbs that a check is likely to be for.
_NIMBLE = "acrobatics athletics jump leap flip dive dodge swing vault tumble balance slide parkour"
_UNSEEN = "hide creep sneak stealth slip lurk tail infiltrate"
_CLOSE = "punch kick tackle grab wrestle grapple shove headbutt choke brawl"
_NOTICING = "perception notice spot look search listen scan watch"
_DRIVING = "drive fly steer chase race ram land swerve drift"
DEEDS = {
    "stunts": f"{_NIMBLE} climb run {_UNSEEN}",
    "sneak": f"{_UNSEEN} steal pick pickpocket lockpick",
    "brawl": _CLOSE,
    "fight": _CLOSE,
    "weapons": "shoot stab fire snipe slash throw aim",
    "tough": "resist endure withstand soak brace tank survive",
    "tech": "hack repair fix disarm defuse rig hotwire decrypt",
    "drive": _DRIVING,
    "pilot": _DRIVING,
    "wits": f"{_NOTICING} recall remember investigate figure read",
    "hot": "charisma charm flirt seduce persuade convince intimidate bluff lie talk threaten",
    "med": "treat bandage patch diagnose",
    "arcane": "cast conjure enchant",
    "acrobatics": _NIMBLE,
    "athletics": "climb jump swim lift push shove grapple grab force break",
    "stealth": _UNSEEN,
    "sleight-of-hand": "steal pick pickpocket palm",
    "perception": _NOTICING,
    "investigation": "search investigate examine inspect",
    "persuasion": "persuade convince charm haggle",
    "deception": "lie bluff deceive trick",
    "intimidation": "intimidate threaten scare",
    "medicine": "treat bandage diagnose",
    "survival": "track forage",
}
