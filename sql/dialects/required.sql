{# The macros that have no default, since engines share no SQL for them. An engine defines each in its own folder.
   Some serve only a default, such as `timestamp` for `text_as_time`: an engine that replaces that default needs none.
   Those under an `if` are needed only by an engine that sets the flag, writes, or has that kind of routine.
   `templates` are whole files that its folder must have. #}
{% set templates = [] %}

{# VALUES #}

{# An integer expression that raises `message` if it is evaluated. #}
{% macro fail(message) %}{% endmacro %}
{# The number that a string stands for, less `dialect.spaces` round it. Else NULL. #}
{% macro text_as_double(x) %}{% endmacro %}
{# Whether a cell of any type is a string, as against a number. #}
{% macro is_string(x) %}{% endmacro %}
{# Whether the whole string matches -?[1-9][0-9]*, and whether it matches -?[0-9]*[.]?[0-9]+ #}
{% macro is_digits(text) %}{% endmacro %}
{% macro is_decimal(x) %}{% endmacro %}
{# A timestamp's text that ends in an offset, as the time in UTC, with no zeros at the end of its fraction. #}
{% macro in_utc(text) %}{% endmacro %}

{# TEXT. A list is whatever the engine keeps several strings in. `rules` are a model's Rules, of core/tokens.py. #}

{# Whether a regular expression is found; the text that it finds; and every match replaced, where $1 is a group. #}
{% macro matches(text, pattern) %}{% endmacro %}
{% macro match_of(text, pattern) %}{% endmacro %}
{% macro substitute(text, pattern, replacement) %}{% endmacro %}
{# A document's tokens, as a list. #}
{% macro tokens(text, rules) %}{% endmacro %}
{# The runs of 1 to n characters in `marked(text, rules)`, as a list. #}
{% macro character_runs(text, n, rules) %}{% endmacro %}
{# The list's runs of 1 to n items, each joined by spaces. #}
{% macro grams(list, n) %}{% endmacro %}
{% macro distinct_items(list) %}{% endmacro %}
{% macro list_length(list) %}{% endmacro %}
{# A user's list, less its NULLs. #}
{% macro list_items(list) %}{% endmacro %}
{# One value that is equal where two lists hold the same tokens in any order, but for the `stop_words`. #}
{% macro bag(list, stop_words) %}{% endmacro %}
{# A SELECT of `carry` and `token`, for each item of `list` in each row `r` of `relation`. #}
{% macro explode(relation, carry, list) %}{% endmacro %}

{# LABELS, for multi-label targets #}

{# A list of what lies between a string's commas. #}
{% macro split_at_commas(text) %}{% endmacro %}
{# The different strings that the function `step` makes of a list's items, less the empty ones. Never NULL. #}
{% macro different_items(list, step) %}{% endmacro %}
{# A list with one more string, and whether it has a string. #}
{% macro with_item(list, text) %}{% endmacro %}
{% macro has_item(list, text) %}{% endmacro %}
{# Of one row's `items`, those that are `chosen`, by falling `key` and then in their own order, as `gathered` gives
   them. Each item has one of the `scores`. `chosen` is a function of a score and its position from 0, and `key` is a
   function of a score. #}
{% macro ranked_items(items, scores, chosen, key, separator) %}{% endmacro %}

{# DERIVED FEATURES #}

{# The timestamp of the texts 2024-05-01 and 10:30, less `shift` minutes. NULL if there is no such day. #}
{% macro timestamp(day, clock, shift) %}{% endmacro %}
{# From 1 for Monday. #}
{% macro weekday(time) %}{% endmacro %}
{# How many cuts are at most `x`, which it reads once. NULL or -1 if `x` is missing. #}
{% macro bucket(x, cuts) %}{% endmacro %}
{# A column as the engine's JSON, after `json_mended`. NULL if that is not JSON by RFC 8259, or has a lone surrogate. #}
{% macro json_document(x, type) %}{% endmacro %}
{# The last value under a key, however the key is escaped; and such a value as text, less any quotes. #}
{% macro json_member(parent, key) %}{% endmacro %}
{% macro json_written(member) %}{% endmacro %}
{# That value as a string's characters, `json_number_text`, true or false. Else NULL. #}
{% macro json_scalar(parent, key) %}{% endmacro %}
{# A list of an array's scalars, less the empty ones. Never NULL. #}
{% macro json_list(parent, key) %}{% endmacro %}

{# QUERIES #}

{# After AS in a WITH clause: compute this once. An engine without such a word leaves it empty, and sees to `once`. #}
{% macro materialized() %}{% endmacro %}

{% if writes %}
{# A SELECT of each column's name, its type as CREATE TABLE writes it, and whether it is NOT NULL. An engine that has
   no such SELECT replaces the method of this name. #}
{% macro columns(table) %}{% endmacro %}
{# A SELECT of the qualifiers, name and definition of each view that may read `state`. #}
{% do templates.append("rebuild/views") %}
{# A SELECT of a row if nobody with fewer rights than the current user can have defined `view`. It decides whether a
   stored query may be run, so only an engine without users,
   or without `tells_definers`, leaves it empty. #}
{% do templates.append("refresh/is_mine") %}
{% endif %}

{% if dialect.indexed and dialect.lateral %}
{# For the FROM clause of `lateral`, a relation `c` of `term` and `value`, with a row for each token of a list. #}
{% macro row_tokens(term, list) %}{% endmacro %}
{% elif dialect.indexed %}
{# The shared ones have a subquery in FROM that reads the row. #}
{% do templates.append("score/within_row"), templates.append("score/by_label") %}
{% endif %}

{% if dialect.recomputes %}
{# A value that no other row has. However the rows come, a row gets the same one, or that of a row with equal `cells`.
   Those are strings, numbers, booleans and lists of strings. #}
{% macro row_key(cells) %}{% endmacro %}
{% endif %}

{% if dialect.groups_by_one_key %}
{# The `n` of each combination of label and `pack` in `rows`. The `floats` among them stay out of the key. #}
{% macro group_by_one_key(rows, pack, n, floats) %}{% endmacro %}
{% endif %}

{% if dialect.splits_before_tokenising %}
{# A list of what lies between a document's spaces. #}
{% macro words(text) %}{% endmacro %}
{% endif %}

{% if dialect.local_tables %}
{# The lasting number of a table's row `src`; and about a `share` of a table that has this many `rows`. #}
{% macro row_id() %}{% endmacro %}
{% macro drawn_by_row_id(table, share, rows) %}{% endmacro %}
{% endif %}

{% if "MACRO TABLE" in routines %}
{% do templates.append("held") %}
{% endif %}
{% if "MACRO TABLE" in routines or "PARAMETERISED VIEW" in routines %}
{% macro row_as_struct() %}{% endmacro %}
{% macro struct_as_row(x) %}{% endmacro %}
{# A cell whose type is known only when the macro is called: as a double, as text, and as a number's text. #}
{% macro any_as_double(x) %}{% endmacro %}
{% macro any_text(x) %}{% endmacro %}
{% macro any_number_text(x) %}{% endmacro %}
{% endif %}

{% if dialect.respelled_types %}
{# For sqlnb/method/own_types.py. A value as JSON spells it; an array's text without its bounds; and a compound
   value's text with each timestamp that matches `pattern` in UTC. #}
{% macro json_spelling(x, type) %}{% endmacro %}
{% macro without_bounds(text) %}{% endmacro %}
{% macro instants_in_utc(text, pattern) %}{% endmacro %}
{% endif %}
