{# <model>_features #}
SELECT f.feature, f.kind FROM {{ state }} AS f WHERE f.part = 'feature'
