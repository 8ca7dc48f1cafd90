package shop.app;

import org.junit.Assert;
import org.junit.Test;
import shop.core.Prices;

public class ManyTest {
    @Test
    public void price() {
        Assert.assertEquals(70, Prices.of(7));
    }
}
