// The folder of this file is not its package.
package shop.orders

import java.util.concurrent.TimeUnit as Unit1
import kotlin.coroutines.Continuation
import kotlin.coroutines.EmptyCoroutineContext
import kotlin.coroutines.resume
import kotlin.coroutines.startCoroutine
import kotlin.coroutines.suspendCoroutine

val taxPercent = 20

data class Item(val name: String, val price: Int)

class Order(val id: Int, val items: List<Item>) {
    var note: String = "none"
    val isEmpty: Boolean
        get() = items.isEmpty()
    val total: Int
        get() = items.sumOf { it.price }
    val label: String by lazy { "order $id" }

    fun Item.share(parts: Int): Int {
        return price / parts + id // member-extension
    }

    fun firstShare(parts: Int = 2) = items[0].share(parts)

    companion object {
        fun of(id: Int): Order {
            return Order(id, listOf(Item("tea", 4), Item("pot", 30))) // companion
        }
    }
}

object Registry {
    fun register(order: Order) {
        println(order.label) // object
    }
}

enum class Size { SMALL, LARGE }

interface Priced {
    fun price(): Int = 1
}

fun gross(net: Int): Int {
    return net + net * taxPercent / 100 // top-level
}

fun Item.discounted(percent: Int): Int {
    return price - price * percent / 100 // extension
}

fun listener(prefix: String): Runnable {
    return object : Runnable {
        override fun run() {
            println(prefix) // anonymous
        }
    }
}

fun adder(base: Int): (Int) -> Int {
    return { more ->
        base + more // lambda
    }
}

private var parked: Continuation<Int>? = null

suspend fun fetch(key: Int): Int {
    val before = key + 1 // suspend-before
    val answer = suspendCoroutine<Int> { parked = it }
    return before + answer // suspend-after
}

fun fetchNow(key: Int) {
    val work: suspend () -> Int = {
        fetch(key) // suspend-lambda
    }
    work.startCoroutine(Continuation(EmptyCoroutineContext) { println(it.getOrNull()) })
    parked?.resume(Unit1.SECONDS.toMillis(1).toInt())
}

fun describe(size: Size) = when (size) {
    Size.SMALL -> "small"
    Size.LARGE -> "large"
}
