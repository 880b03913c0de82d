import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;

public class BranchRepository {
    private final Map<Long, Branch> branchesById = new HashMap<>();

    public void save(long id, Branch branch) {
        branchesById.put(id, branch);
    }

    public Branch requireById(long id) {
        Branch branch = branchesById.get(id);
        if (branch == null) {
            throw new NoSuchElementException("no branch " + id);
        }
        return branch;
    }

    public boolean contains(long id) {
        return branchesById.containsKey(id);
    }
}
