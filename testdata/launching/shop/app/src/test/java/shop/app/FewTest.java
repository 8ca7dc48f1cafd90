package shop.app;

import org.junit.Assert;
import org.junit.Test;
import shop.core.Prices;

public class FewTest {
    @Test
    public void price() {
        Assert.assertEquals(10, Prices.of(1));
    }
}
