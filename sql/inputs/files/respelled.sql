{# An expression: `text`, with each key of `pairs` replaced by its value. An enum finds the key by hash. #}
COALESCE(
    [{{ pairs.values() | map("text") | join }}][
        CAST(enum_code(TRY_CAST({{ text }} AS ENUM({{ pairs | map("text") | join }}))) AS BIGINT) + 1
    ],
    {{ text }}
)
