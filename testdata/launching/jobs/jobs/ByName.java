package jobs;

/** No other source refers to this class. */
class ByName {}
