{# Returns: `guard`, with a view's recipe in a condition that always holds. Most engines would drop a comment. #}
{{ guard }} AND LENGTH({{ recipe | text }}) > 0
