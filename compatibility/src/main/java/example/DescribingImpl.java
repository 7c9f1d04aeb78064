package example;



class DescribingImpl implements Describing {
    @Override
    public String describe() {
        return "daily readings";
    }
}
