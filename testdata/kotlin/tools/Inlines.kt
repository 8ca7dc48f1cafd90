package shop.tools

inline fun twice(amount: Int): Int {
    val doubled = amount * 2 // twice-first
    return doubled // twice-body
}

inline fun fourTimes(amount: Int): Int {
    val half = twice(amount) // four-first
    return twice(half) // four-last
}

inline fun <T> measured(label: String, block: () -> T): T {
    val heading = "[$label]" // measured-first
    val result = block() // measured-call
    println(heading) // measured-after
    return result
}

inline fun String.shouted(times: Int): String {
    val loud = uppercase()
    return loud.repeat(times) // shouted-body
}

inline fun <reified T> nameOf(value: T): String {
    return T::class.java.simpleName + value // reified-body
}

inline fun deferred(crossinline work: () -> Unit): Runnable {
    return object : Runnable {
        override fun run() {
            work() // deferred-run
        }
    }
}
