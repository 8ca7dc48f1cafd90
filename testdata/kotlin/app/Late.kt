package shop.late

import shop.tools.twice

fun later(count: Int): Int {
    return twice(count) // late-call
}
