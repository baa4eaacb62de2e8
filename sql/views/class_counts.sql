{# <model>_class_counts #}
SELECT {{ label }} AS label, r.n FROM {{ state }} AS r WHERE r.part = 'class'
