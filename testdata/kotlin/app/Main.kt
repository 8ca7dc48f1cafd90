package shop.app

import shop.orders.*
import shop.tools.*

fun main() {
    val order = Order.of(7)
    Registry.register(order)
    gross(100)
    order.items[1].discounted(10)
    order.firstShare()
    listener("heard").run()
    adder(40)(2)
    fetchNow(5)
    describe(Size.SMALL)
    inlined(3)
    walk(10)
    scopes(order)
    tally()
    shop.late.later(50) // before-late
    println("done") // main-end
}

fun inlined(seed: Int) {
    val amount = seed + 100
    val first = twice(seed) // calls-twice
    val second = fourTimes(first) // calls-four
    val third = measured("sum") { // calls-measured
        val sum = first + second
        sum + amount // in-block
    }
    println("hey".shouted(2) + nameOf(third))
    deferred {
        println(third) // in-deferred
    }.run()
}

fun walk(start: Int) {
    val one = twice(start) // walk-one
    val two = listOf(one, 1).map { it + 1 } // walk-two
    val three = measured("walk") { // walk-three
        two.size // walk-block
    }
    val four = fourTimes(three) // walk-four
    println(four) // walk-print
}

class Meter(val label: String) {
    var count = 0

    inline fun add(step: Int) {
        count += step // member-inline
    }

    fun report() = measured("inner") {
        println(label) // field-before-foreign
    }
}

fun scopes(order: Order) {
    val count = 1000
    val meter = Meter("outer")
    meter.add(count / 100)
    meter.report()
    order.apply {
        note = "rush" // in-apply
    }
    for (fails in listOf(false, true)) {
        try {
            try {
                check(!fails)
            } finally {
                meter.count += twice(1) // in-finally
            }
        } catch (expected: IllegalStateException) {
        }
        runCatching {
            try {
                check(!fails)
            } finally {
                twice(2) // only-inlined-finally
            }
        }
    }
    "text".reader().use { reader -> // calls-use
        reader.read()
    }
    listOf(1, 2, 3).forEach {
        println(it) // in-loop
    }
    println(order) // properties
}

fun tally() {
    var acc = 1
    var word = "a"
    val add = { step: Int ->
        acc += step // shared-in-lambda
    }
    add(2)
    object : Runnable {
        override fun run() {
            word += acc // shared-in-object
        }
    }.run()
    println("tally $acc $word") // shared
}
