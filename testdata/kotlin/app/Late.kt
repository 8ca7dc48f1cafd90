package shop.late

fun later(count: Int): Int {
    return shop.tools.twice(count) // late-call: has the number of twice's first line, which a step must tell apart
}
