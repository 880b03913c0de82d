import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;

public class LoanRepository {
    private final Map<Long, Loan> loansById = new HashMap<>();

    public void save(long id, Loan loan) {
        loansById.put(id, loan);
    }

    public Loan extracted(long id) {
        Loan loan = loansById.get(id);
        if (loan == null) {
            throw new NoSuchElementException("no loan " + id);
        }
        return loan;
    }

    public boolean contains(long id) {
        return loansById.containsKey(id);
    }
}
