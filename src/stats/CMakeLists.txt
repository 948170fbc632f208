add_library(gpuwhy_stats STATIC
    cells.c
    course.c
    cycle.c
    difference.c
    discount.c
    groups.c
    level_patterns.c
    levels.c
    modes.c
    moves.c
    noise.c
    patterns.c
    period.c
    ratio.c
    robust.c
    series.c
    settling.c
    spectrum.c
    spikes.c
    unrest.c
    warmup.c)
target_link_libraries(gpuwhy_stats PUBLIC glib m)
